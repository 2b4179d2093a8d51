# A loader copies the image to its address and calls its first byte.
native_only
compile image.c -O1 -fno-pic -fno-asynchronous-unwind-tables <<'EOF'
int numbers[] = {40, 2}, *volatile pointer = numbers;
__attribute__((section(".first"))) int start(void) { return pointer[0] + pointer[1]; }
EOF
echo 'OUTPUT_FORMAT(binary) ENTRY(start) SECTIONS { . = 0x20000000; .text : { *(.first) *(.text) } .data ALIGN(0x3000) : { *(.data) } }' >script
ld -T script image.o -o image
compile value.c -fPIE <<'EOF'
#include <stdio.h>
#include <sys/mman.h>
int value(void) {
    char *image = mmap((void *)0x20000000, 0x8000, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    return fread(image, 1, 0x8000, fopen("image", "rb")) ? ((int (*)(void))image)() : 0;
}
EOF
compile_value_printer
link_c exe main.o value.o
prints 42 ./exe

# The option overrides the script. Gaps are zeros even where a longer output stood before.
format=$(objdump -f image.o | sed -n 's/.*file format //p')
link_direct elf -T script image.o --oformat "$format"
objcopy -O binary elf converted
head -c 100000 /dev/zero | tr '\0' x >image
ld -T script image.o -o image
same_bytes converted image
