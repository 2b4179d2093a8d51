# Calls and addresses shrink, and alignments and label differences follow. The extreme model reaches anywhere.
# tags: freestanding
only_on loongarch64
bare_compile_reporter
bare_compile value.s <<'END'
.globl value, number
value:
    move $t8, $ra
first:
    call36 twenty
    la.local $a1, number
    la.got $a2, number
last:
    ld.w $a1, $a1, 0
    ld.w $a2, $a2, 0
    la.local $a3, $t0, distant
    ld.w $a3, $a3, 0
    add.w $a0, $a0, $a1
    add.w $a0, $a0, $a2
    add.w $a0, $a0, $a3
    move $ra, $t8
    tail36 $t0, aligned
.p2align 6
aligned: ret
.p2align 6, , 8
twenty: li.w $a0, 20
    ret
.data
.word last - first
.uleb128 last - first
.balign 4
number: .word 10
.section .distant,"aw"
.zero 0x900
distant: .word 2
END
check() {
    link_direct exe value.o report.o --section-start=.distant=0x1234560000 "${@:2}"
    prints 42 ./exe
    has '[048c]0 t aligned' llvm-nm-22 exe
    has '[048c]4 t twenty' llvm-nm-22 exe
    llvm-objcopy-22 -O binary -j .data exe data
    same "$1 0 0 0 $1" "$(od -An -tu1 -N5 data | xargs)"
}
check 12
check 24 --no-relax
bare_compile soft.c -mabi=lp64s -msoft-float <<<'void soft(void) {}'
fails ld -o exe value.o report.o soft.o
says soft.o
