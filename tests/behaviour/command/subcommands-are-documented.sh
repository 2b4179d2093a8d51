# Each subcommand that --help lists has an example in its own help, and is in the man page.
veld_only
names=$("$LINKER" --help | awk '/^Subcommands:/ { listed = 1 } listed && $1 == "veld" { print $2 }')
has '^inspect$' echo "$names"
for name in $names; do
    has "^  veld $name " "$LINKER" "$name" --help
    has "fBveld $name" cat "$ROOT/docs/veld.1"
done
