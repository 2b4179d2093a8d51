# A distance to an undefined weak symbol is zero, whether or not address 0 is within reach.
# tags: freestanding
only_on aarch64
bare_compile weak.s <<'END'
.weak absent
.globl _start
_start:
    adrp x0, absent
    add x0, x0, :lo12:absent
    adr x1, absent
    ldr x2, absent
    .word absent - ., absent + 8 - .
    .quad absent - .
END
for start in 0x10000 0x800000000; do
    link_direct exe weak.o -Ttext=$start --no-relax
    llvm-objcopy-22 -O binary -j .text exe text
    same '90000000 91000000 10000001 58000002 00000000 00000008 00000000 00000000' "$(od -An -tx4 text | xargs)"
done
link_direct exe weak.o -Ttext=0x10000
lacks 'adr\s+x0, 0x0' disassemble exe
