# A low part's addend adds to the address, within the reach of its high part. 32-bit distances wrap around.
# tags: freestanding
only_on riscv64 riscv32
not_with lld 'ignores the addend'
bare_compile_reporter
bare_compile value.s <<'END'
.globl value
value:
high:
    auipc a1, %pcrel_hi(pair)
    auipc a2, %pcrel_hi(other)
    lw a0, %pcrel_lo(high)(a1)
    .reloc ., R_RISCV_PCREL_LO12_I, high + 4
    .4byte 0x0005a583 # lw a1, 0(a1)
    add a0, a0, a1
    ret
.globl high
.data
pair: .word 40, 2
other: .word 7
END
link_direct exe value.o report.o --no-relax -Ttext=0x100000 -Tdata=0x200000
prints 42 ./exe
fails ld -o exe value.o report.o --no-relax -Ttext=0x100000 -Tdata=0x2007fc
says addend

on_target riscv32 || exit 0
bare_compile distance.s <<<'.globl _start; _start: nop; .data; .reloc ., R_RISCV_32_PCREL, _start; .word 0'
link_direct exe distance.o -Ttext=0x90000000 -Tdata=0x1000
llvm-objcopy-22 -O binary -j .data exe data
same 8ffff000 "$(od -An -tx4 data | xargs)"
