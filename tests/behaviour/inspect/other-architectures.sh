# Files of either class and byte order can be read, whether or not veld links for them.
veld_only
only_on x86_64
needs clang-22
echo 'extern int data; int counter = 1, *pointer = &data; int get(void) { return data + counter; }' >source.c
for architecture in aarch64 arm riscv32 powerpc64 s390x; do
    clang-22 "--target=$architecture-linux-gnu" -w -c -fno-addrsig source.c -o "$architecture.o"
    has "architecture +$architecture\$" "$LINKER" inspect "$architecture.o"
done
"$PYTHON" "$ROOT/tests/behaviour/inspect/compare_with_readelf.py" "$LINKER" ./*.o
# What the loader applies has names too.
echo 'extern __thread int local; int call(void), own, *pointer = &own; int get(void) { return local + call() + own; }' >library.c
for architecture in aarch64 arm riscv64 loongarch64 powerpc64le s390x; do
    clang-22 "--target=$architecture-linux-gnu" -fPIC -c library.c -o library
    "$LINKER" -shared -Bsymbolic library -o library.so
    lacks '0x[0-9a-f]+ +0x' "$LINKER" inspect --relocations library.so
done
clang-22 -c -Wa,--crel,--allow-experimental-crel source.c -o compact
clang-22 -c source.c -o plain
has CREL "$LINKER" inspect compact
same "$("$LINKER" inspect --relocations plain | tail -n +2)" "$("$LINKER" inspect --relocations compact | tail -n +2)"
clang-22 --target=i386-apple-macos10.13 -c source.c -o foreign
fails "$LINKER" inspect foreign
says 'foreign: unsupported format' Mach-O
