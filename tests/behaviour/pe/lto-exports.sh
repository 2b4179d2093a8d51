# What IR declares dllexport is exported, although nothing in the link uses it.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
veld_only
# The plugins free little, and LLVM's replaces the signal stack.
export ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0:use_sigaltstack=0
compile plain.c <<<'EXPORT int plain(void) { return 1; }'
cat >ir.c <<'END'
EXPORT int variable = 3;
EXPORT int __stdcall standard(int n) { return n; }
EXPORT int last(void) { return 2; }
int unused(void) { return 4; }
int mainCRTStartup(void) { return 0; }
END
check() {
    "$@" -o a.exe plain.o ir.o -Wl,--kill-at -nostdlib
    assert_linker a.exe
    same 'last plain standard variable' "$(readobj --coff-exports a.exe | sed -n 's/ *Name: //p' | xargs)"
    lacks unused nm a.exe
}
for kind in full thin; do
    clang -c -O1 -flto=$kind -include "$PE_TESTS/system.h" ir.c
    check clang
done
recompile ir.c ir.o -O1 -flto
check cc -flto

# A .def file names a stdcall function without its @N.
compile hidden.c -O1 -flto <<<'int __stdcall hidden(int n) { return n; }'
printf '%s\n' EXPORTS hidden >hidden.def
link_c hidden.dll -shared -flto hidden.o hidden.def -Wl,--enable-stdcall-fixup
has 'Name: hidden$' readobj --coff-exports hidden.dll

# What came from a library that is left out stays out, though the generated object is in no library.
ar rcs libhidden.a hidden.o
compile user.c <<<'int __stdcall hidden(int); int user(void) { return hidden(1); }'
link_c user.dll -shared -flto user.o libhidden.a -Wl,--exclude-libs=libhidden.a
shows user user.dll exports
