# A branch of each form that straddles two pages and aims into the first goes through a veneer in another.
# tags: freestanding
only_on arm
veld_only
bare_compile_reporter -march=armv7-a
bare_compile value.s -march=armv7-a <<'END'
.syntax unified
.macro straddle page, branch:vararg
    b.w 9f
.org \page * 4096 + 0xffa
9:  adds.w r0, r0, 1
    \branch
.endm
.thumb
.balign 4096
.globl value, add_ten, add_in_arm
.type value, %function
.type add_ten, %function
.type add_in_arm, %function
1:  b.w 2f
value: push {r4, lr}
    movs r0, 0
    straddle 0, b.w 1b
1:  b.w 3f
2:  straddle 1, bne.w 1b
add_ten: adds r0, 10
    bx lr
3:  straddle 2, bl add_ten
    b.w 4f
.arm
.balign 4
add_in_arm: add r0, r0, 27
    bx lr
.thumb
4:  straddle 3, bl add_in_arm
    straddle 4, b.w 5f
    udf 0
5:  pop {r4, pc}
.org 0x5ffa
constants: .short 0xf110, 0x0001, 0xf7ff, 0xbf00
END
link_direct plain report.o value.o --fix-cortex-a8 --no-fix-cortex-a8
link_direct fixed report.o value.o --fix-cortex-a8
# backward FILE: how many straddling branches aim into their first page.
backward() { disassemble "$1" | grep -cE '^ *([0-9a-f]+)ffe:\s+b\S*\s+0x\1[0-9a-f]{3} ' || true; }
same '4 0' "$(backward plain) $(backward fixed)"
prints 42 ./plain
prints 42 ./fixed
same 4 "$(disassemble fixed | grep -c 'ffe:.*veneer')"
has 'f110 +0001 +f7ff +bf00|0x0001f110|0xf110' disassemble --disassemble-symbols=constants fixed
