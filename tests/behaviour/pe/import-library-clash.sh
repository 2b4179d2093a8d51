# Long import libraries whose inner names clash are refused, since one's slots would never be filled.
only_on x86_64
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
veld_only
for name in one two; do
    mkdir $name
    printf '%s\n' "LIBRARY $name.dll" EXPORTS $name >$name/lib.def
    (cd $name && "$TRIPLE-dlltool" -d lib.def -l lib.a)
done
compile start.c <<<'int one(void), two(void); int mainCRTStartup(void) { return one() + two(); }'
refuses 'same inner names' ld start.o one/lib.a two/lib.a
"$TRIPLE-dlltool" -d two/lib.def -l other.a
link_direct a.exe start.o one/lib.a other.a
shows 'one.dll:one two.dll:two' a.exe imports
