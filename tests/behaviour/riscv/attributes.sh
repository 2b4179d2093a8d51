# The output's instruction set is the union of the inputs', and ABIs that differ are refused.
# tags: freestanding
only_on riscv64 riscv32
bits=${TARGET#riscv} abi=lp64
if on_target riscv32; then abi=ilp32; fi
bare_compile a.c "-march=rv${bits}im_zbb" "-mabi=$abi" <<<'void _start(void) {}'
bare_compile b.c "-march=rv${bits}iac_zicsr" "-mabi=$abi" <<<'void b(void) {}'
link_direct exe a.o b.o
has "rv${bits}i2p1_m2p0_a2p1_c2p0_zicsr2p0_zmmul1p0_.*zbb1p0" readelf -A exe
has 'RVC, soft-float' readelf -h exe
bare_compile double.c "-march=rv${bits}gc" "-mabi=${abi}d" <<<'void d(void) {}'
fails ld -o exe a.o double.o
says double.o
veld_says 'floating-point ABI'

# Data that objcopy wrapped has no ABI.
llvm-objcopy-22 -I binary -O "elf$bits-littleriscv" a.c data.o
link_direct exe data.o double.o -e d
has double-float readelf -h exe

veld_only
bare_compile lone.s <<<'.globl _start; _start: nop; .reloc ., R_RISCV_PCREL_LO12_I, _start; .word 0x13'
fails ld -o exe lone.o
says 'no matching high part'
bare_compile narrow.s <<<'.globl _start; _start: .reloc ., R_RISCV_SET_ULEB128, _start + 200; .reloc ., R_RISCV_SUB_ULEB128, _start; .byte 0'
fails ld -o exe narrow.o
says 'does not fit'
