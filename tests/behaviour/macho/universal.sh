# Universal inputs give the right slice, and several -arch options make a universal output.
# tags: threaded
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

for ARCH in arm64 x86_64; do
    macho_value_printer
    macho_compile value.c <<<"int shared(void); int value(void) { return shared() + sizeof \"$ARCH\"; }"
    macho_archive "$ARCH.a" value.o
    macho_dylib "$ARCH.dylib" -install_name libshared.dylib <<<'int shared(void) { return 100; }'
    mv main.o "$ARCH.o"
done
llvm-lipo-22 -create {arm64,x86_64}.o -output main.o
llvm-lipo-22 -create {arm64,x86_64}.a -output libvalue.a
llvm-lipo-22 -create {arm64,x86_64}.dylib -output libshared.dylib
inputs=(main.o -L. -lvalue -lshared)
ARCH=x86_64 links_and_prints 107 "${inputs[@]}"
ARCH=arm64 links_and_prints 106 "${inputs[@]}"

# The references leave this to lipo.
veld_only
mv exe thin
REFERENCES='' ARCH=arm64 links_and_prints 106 "${inputs[@]}" -arch x86_64
ARCH=x86_64 macho_prints 107 exe
same 'arm64 x86_64' "$(llvm-lipo-22 -archs exe | xargs -n 1 | sort | xargs)"
llvm-lipo-22 -thin arm64 exe -output slice
same_bytes thin slice
ARCH=arm64 refuses _main arm64.o -arch x86_64 -L. -lvalue -lshared
