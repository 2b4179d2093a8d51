# Calls and addresses shrink. Alignments, label differences, symbol sizes and references by section follow.
# tags: freestanding
only_on riscv64 riscv32
bare_compile_reporter
bare_compile value.s <<'END'
.globl value, aligned
.type value,@function
value:
    mv t6, ra
    .option push
    .option norelax
    la gp, __global_pointer$
    .option pop
first:
    call twenty
    lui a1, %hi(number)
    lw a1, %lo(number)(a1)
    add a0, a0, a1
    lui a1, %hi(small)
    addi a0, a0, 1
    addi a1, a1, %lo(small)
last:
    add a0, a0, a1
    mv ra, t6
    tail aligned
.size value, . - value
after:
.balign 64
aligned: ret
twenty: li a0, 20
    ret
.section .sdata,"aw"
.zero 16
number: .word 18
.data
differences: .word last - first
.byte last - first
.uleb128 last - first
.balign 4
.reloc ., R_RISCV_32, .text + 24
.word 0
END
span() { echo $(($(llvm-nm-22 "$1" | awk -v a="$2" -v b="$3" '$3 == a { x = $1 } $3 == b { y = $1 } END { print "0x" y " - 0x" x }'))); }
check() {
    link_direct exe value.o report.o --defsym small=3 "${@:2}"
    prints 42 ./exe
    same "$1" "$(span exe first last)"
    has '[048c]0 T aligned' llvm-nm-22 exe
    has "$(printf '0*%x' "$(span exe value after)") T value" llvm-nm-22 -S exe
    llvm-objcopy-22 -O binary -j .data exe data
    same "$1 0 0 0 $1 $1" "$(od -An -tu1 -N6 data | xargs)"
}
call=4
if on_target riscv32; then call=2; fi
check 28 --no-relax
veld_only
check $((call + 16))
check $((call + 12)) --relax-gp
check $((call + 16)) --relax-gp --no-relax-gp
check $((call + 16)) --emit-relocs
has 'R_RISCV_(JAL|RVC_JUMP) .* twenty' readelf -r exe

# An assertion may hold only of the shrunken code.
bare_compile calls.s <<<'.globl _start; _start: .rept 10; tail _start; .endr'
echo 'SECTIONS { .text 0x1000 : { *(.text) } ASSERT(SIZEOF(.text) == 20, "too long") }' >short.ld
link_direct exe calls.o -T short.ld
fails ld -o exe calls.o -T short.ld --no-relax
says 'too long'

# Shrinking takes the last call away from its fixed destination, so it must go back to the long form.
bare_compile edge.s <<<'.globl _start; _start: .rept 10; tail _start; .endr; call fixed'
link_direct exe edge.o -Ttext=0x1000 --defsym fixed=0x101040
has 'jalr.*<_start\+0x100040>' disassemble exe

# Marks that lie past the end of their section delete nothing.
bare_compile marks.s <<'END'
.globl _start
_start: nop
.reloc 0x100000, R_RISCV_TPREL_ADD, variable
.reloc 0x100000, R_RISCV_RELAX
.reloc 0x200000, R_RISCV_ALIGN, 6
.section .tbss,"awT",@nobits
variable: .zero 4
END
fails ld -o exe marks.o
says 'marks.o:(.text+0x200000): R_RISCV_ALIGN has too little padding'
