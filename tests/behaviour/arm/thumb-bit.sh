# The Thumb bit is set in an address, not added to it: a vector table may say `handler + 1`.
# tags: freestanding
only_on arm
not_with lld 'adds the bit'
bare_compile table.s <<'END'
.syntax unified
.thumb
.globl _start
.type _start,%function
_start:
    movw r0, #:lower16:_start + 1
    .word _start, _start + 1, _start + 3, _start + 1 - ., odd + 1
END
bare_compile odd.s <<<'.data; .globl odd; .byte 0; odd: .byte 0'
link_direct exe table.o odd.o -Ttext=0x1000 -Tdata=0x8000
has 'movw.*r0, #0x1001' disassemble exe
llvm-objcopy-22 -O binary -j .text exe text
same '00001001 00001001 00001003 fffffff1 00008002' "$(od -An -tx4 -j4 text | xargs)"

# What the loader adds to is the same.
not_with bfd "adds the bit there"
bare_compile pointers.s <<<'.thumb; .type f,%function; f: bx lr; .data; .word f, f + 1'
link_direct library.so -shared pointers.o -Ttext=0x1000
llvm-objcopy-22 -O binary -j .data library.so data
same '00001001 00001001' "$(od -An -tx4 data | xargs)"
