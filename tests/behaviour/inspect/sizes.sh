# The size report accounts for every byte, and a diff shows only what changed.
veld_only
compile_value_printer
build() {
    archive libtables.a <<END
const char table[$2] = {1};
extern const char alias[$2] __attribute__((alias("table"), weak));
char zeros[70000];
__thread char local[300] = {1};
int value(void) { return 1; }
END
    link_c "$1" main.o libtables.a -Xlinker "-Map=$1.map"
}
build old 5000
build 'the new' 9000

succeeds "$LINKER" inspect --sizes old
has '^ +5000 +5000 +(table|alias)$' cat messages
has '^ +0 +70000 +zeros$' cat messages
has '^ +300 +300 +local$' cat messages
has '^ +5[0-9]{3} +75[0-9]{3} +libtables\.a\(libtables\.o\)$' cat messages
sed 's/$/ \r/' old.map >crlf.map
same "$(<messages)" "$("$LINKER" inspect --sizes old --map crlf.map)"
for arguments in old '--top 2 old' main.o libtables.a; do
    # shellcheck disable=SC2086 # The arguments are several words.
    "$LINKER" inspect --sizes --json $arguments | "$PYTHON" -c '
import json, os, sys
file = json.load(sys.stdin)["files"][0]
sizes = file["sizes"]
assert sizes["file_size"] == os.path.getsize(file["name"])
assert ("by_input" in sizes) == (file["name"] != "main.o")
for table in (rows for key, rows in sizes.items() if key.startswith("by_")):
    assert all(sum(row[key] for row in table) == sizes[key] for key in ("file_size", "memory_size"))'
done
has '^ +[0-9]+ +[0-9]+ +\[[0-9]+ more\]$' "$LINKER" inspect --sizes --top=2 old

succeeds "$LINKER" inspect --diff old 'the new'
has '^ +\+4000 +\+4000 +9000 +9000 +(table|alias)$' cat messages
has '^ +\+4000 +\+4000 .* libtables\.a\(libtables\.o\)$' cat messages
has '^ +\+4000 +\+4000 .* \.rodata$' cat messages
lacks 'zeros|main\.o' cat messages
has '"file_change":-4000,"memory_change":-4000,"file_size":5000' "$LINKER" inspect --diff --json 'the new' old

"$LINKER" link --linker "${TARGET_TOOL_PREFIX}gcc" main.o libtables.a --link-arg -Map=theirs.map --link-arg --no-gc-sections -o theirs
has '^ +9[0-9]{3} +79[0-9]{3} +libtables\.a\(libtables\.o\)$' "$LINKER" inspect --sizes theirs

# A map of another link is never believed.
fails "$LINKER" inspect --sizes old --map 'the new.map'
says 'the new.map is not a map of old'
cp 'the new.map' old.map
succeeds "$LINKER" inspect --sizes old
says 'warning: old.map is not a map of old' 'link with -Map=old.map'
lacks 'libtables' cat messages

# scripts/prove-treemap checks the page in a browser.
objcopy --redefine-sym 'table=</script><!--' --redefine-sym 'alias=<img src=x>' old
silently "$LINKER" inspect --treemap page.html old --map crlf.map
has '"\\u003c(/script>\\u003c!--|img src=x>)"' cat page.html
lacks '<img|<!--|https?:' cat page.html
same 2 "$(grep -o '</script' page.html | wc -l)"
fails "$LINKER" inspect --treemap old 'the new'
says 'would replace old'
