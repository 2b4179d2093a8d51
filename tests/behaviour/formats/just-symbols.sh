# A second image calls into a program at the addresses that the program was linked for.
native_only
compile main.c -fno-pie <<'EOF'
#include <stdio.h>
#include <sys/mman.h>
int number = 21;
int twice(int x) { return 2 * x; }
int main(void) {
    char *image = mmap((void *)0x20000000, 0x1000, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    if (fread(image, 1, 0x1000, fopen("image", "rb")))
        printf("%d\n", ((int (*)(void))image)());
}
EOF
link_c exe -no-pie main.o
compile patch.c -fno-pic -fno-asynchronous-unwind-tables <<<'extern int number, twice(int); int patch(void) { return twice(number); }'
for option in --just-symbols=exe -Rexe; do
    link_direct patch "$option" patch.o -e patch -Ttext=0x20000000
    same "$(address_of exe twice)" "$(address_of patch twice)"
    has ' A twice$' nm patch
    lacks '\.(data|dynamic|interp)' readelf -S patch
    objcopy -O binary -j .text patch image
    prints 42 ./exe
done
fails ld --just-symbols=missing patch.o -o out
veld_says missing
