# A delay-loaded DLL is loaded at its first call, which keeps its arguments.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
dll late <<'END'
int sum(int a, int b, int c, int d, int e) { return a + b + c + d + e; }
double half(double x) { return x / 2; }
int variable;
END
compile main.c -DFLOATS=1 <<'END'
int sum(int, int, int, int, int);
IMPORT double half(double);
int main(void) {
    printf("%d ", !!GetModuleHandleA("late"));
    printf("%d ", sum(1, 2, 3, 4, 5));
    printf("%d %d ", !!GetModuleHandleA("late"), sum(0, 0, 0, 0, 1));
    printf("%d\n", FLOATS ? (int)half(8) : 4);
}
END
# The stubs that dlltool makes do not keep floating-point arguments.
recompile main.c integers.o -DFLOATS=0
printf 'LIBRARY late.dll\nEXPORTS\nsum\nhalf\n' >late.def
"$TRIPLE-dlltool" -d late.def -y libdelayed.a
links_and_prints '0 15 1 1 4' integers.o libdelayed.a
links_and_prints '0 15 1 1 4' integers.o libdelayed.a -Wl,--gc-sections

veld_only
with lld link_c late.dll -shared late.o -Wl,--out-implib,short.a
for library in short.a late.dll liblate.dll.a; do
    links_and_prints '0 15 1 1 4' main.o $library -Wl,--delayload=LATE.dll
    shows 'late.dll:half late.dll:sum' a.exe delayed_imports
    lacks late show a.exe libraries
done
compile data.c <<<'IMPORT extern int variable; int main(void) { return variable; }'
refuses variable cc data.o short.a -Wl,--delayload=late.dll
