# A branch gets its thunk when all the code is close together, and the destination is not in it.
# tags: freestanding
only_on aarch64
bare_compile start.s <<<'.globl _start; _start: bl far'
reaches() {
    echo "SECTIONS { .text 0x10000 : { *(.text) $1 }" >far.ld
    link_direct exe start.o -T far.ld
    has 'adrp\s+x16, 0x40000000' disassemble exe
}
reaches '} .overlay 0x40000000 (NOLOAD) : { far = .; . += 4; }'
reaches 'far = ADDR(.text) + 0x3fff0000; }'
