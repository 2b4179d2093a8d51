# IR from gcc and from clang is optimised across files, and keeps what is exported or used from outside.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
not_with lld "cannot load gcc's plugin"
# The plugins do not free what they allocate, and LLVM gives its thread a signal stack that ASan would unmap.
export ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0:use_sigaltstack=0
cat >main.c <<'END'
int inlined(void), native(void), imported(void);
int main(void) { printf("%d %d %d\n", inlined(), native(), imported()); }
END
echo 'int inlined(void) { return 1; } int called_back(void) { return 2; }' >member.c
echo 'int dropped(void) { return 4; } EXPORT int imported(void) { return 3; }' >library.c
compile native.c <<<'int called_back(void); int native(void) { return called_back(); }'

# check COMPILER ARCHIVER LINK-FLAG...
check() {
    $1 -c -O2 -flto -include "$PE_TESTS/system.h" main.c member.c library.c
    rm -f libmember.a
    $2 rcs libmember.a member.o
    link_with "$1" library.dll -O2 -flto -shared library.o "${@:3}"
    shows imported library.dll exports
    link_with "$1" a.exe -O2 -flto main.o native.o libmember.a library.dll "${@:3}"
    prints '1 2 3' a.exe
    lacks "T ${U}inlined" nm a.exe
}
check cc "$TRIPLE-gcc-ar"
veld_only
link_c a.exe native.o -fno-lto -shared -Wl,--defsym="${U}called_back=${U}native"
check clang llvm-ar-22
