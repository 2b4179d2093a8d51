# veld inspect reads images, objects and import libraries as LLVM's tools do.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
veld_only
inspect() { "$LINKER" inspect "$@"; }
compile library.c -g -fcommon <<'END'
int table[100] = {1}, common[10], *pointer = table;
__attribute__((weak)) int weak(void) { return 0; }
int a_function_with_a_long_name(void) { return puts("text") + weak(); }
END
recompile library.c big.o -fcommon -Wa,-mbig-obj
clang-22 --target=aarch64-w64-mingw32 -c -include "$PE_TESTS/system.h" library.c -o arm64.o
printf 'EXPORTS\ntable @4 DATA\npointer @7 NONAME DATA\nfar = other.near\n' >library.def
with bfd link_c library.dll -shared library.o library.def -Wl,--out-implib=long.a
with lld link_c lld.dll -shared library.o library.def -Wl,--out-implib=short.a
"$PYTHON" "$PE_TESTS/compare_with_readobj.py" "$LINKER" library.o big.o arm64.o library.dll lld.dll

succeeds inspect --all library.dll
says 'shared library' msvcrt.dll other.near '#7' IMAGE_REL_BASED_
has 'architecture +aarch64' inspect arm64.o
has ' 400 +data +global +\.data .*table$' inspect --symbols arm64.o
has 'lld.dll +__imp_.?table$' inspect --symbols short.a
has '__imp_.?table$' inspect --symbols long.a
has "400 .*${U}table" inspect --sizes library.dll
head -c 600 library.dll >cut.dll
fails inspect cut.dll
says 'cut.dll: damaged PE file'
