# No damaged input crashes the linker or the reader.
only_on x86_64
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
# tags: slow
veld_only
export DAMAGE_CASES=${DAMAGE_CASES-60}
clang_compile object.cc -O1 -g -fno-exceptions <<'END'
template <int N> __attribute__((noinline)) int twin() { static int count; return count++; }
__attribute__((weak)) int weak = 1, *pointer = &weak;
extern "C" EXPORT int mainCRTStartup() { return twin<1>() + twin<2>(); }
END
compile library.c <<<'int variable = 1; int function(void) { return variable; }'
compile user.c <<<'extern int variable; int function(void); int mainCRTStartup(void) { return function(); }'
link_direct library.dll --shared -s -e function library.o --out-implib long.a
with lld link_direct other.dll --shared -e function library.o --out-implib short.a
printf 'LIBRARY x BASE=0x10000\nEXPORTS\nfunction @1\n"other" = variable DATA\nfar = a.b\n' >exports.def
printf '1 RCDATA { "a" }\nNAME RCDATA { "b" }\nSTRINGTABLE { 1 "c" }\n' >tree.rc
for kind in o res; do "$TRIPLE-windres" --preprocessor=cat tree.rc tree.$kind; done

damage object.o --gc-sections --icf=all -Map=map --cref
for file in library.dll long.a short.a; do damage $file user.o; done
for file in exports.def tree.o tree.res; do damage $file user.o library.o; done

# Only a section of zeros may have no place in the file. Here .data is given none, and a size of 2 GiB.
cp library.o vast.o
printf '\0\0\0\200\0\0\0\0' | dd of=vast.o bs=1 seek=$((20 + 2 * 40 - 24)) conv=notrunc status=none
fails ld --shared -e function vast.o -o vast.dll
says 'vast.o: damaged: section 2 lies outside the file'
