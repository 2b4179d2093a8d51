# The library links Mach-O from memory to memory, from several threads at once, and keeps nothing afterwards.
# tags: threaded
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

veld_only
for ARCH in x86_64 arm64; do
    macho_value_printer -O2
    macho_compile value.c <<<'int value(void) { return 7; }'
    mv main.o "main-$ARCH.o"
    macho_archive "$ARCH.a" value.o
done
llvm-lipo-22 -create main-{arm64,x86_64}.o -output main.o
llvm-lipo-22 -create {arm64,x86_64}.a -output libvalue.a
cp "$SDK/usr/lib/libSystem.tbd" .
ld64 main.o libvalue.a -o thin -final_output exe
ld64 main.o libvalue.a -o universal -final_output exe -arch x86_64
ld64 main.o libvalue.a -o library -final_output exe -dylib -S -x
ld64 main.o libvalue.a -o joined -r
macho_prints 7 thin
silently "$BUILD/library/macho" "$(if is_sanitized; then echo sanitized; else echo plain; fi)"
absent exe
