# tags: freestanding
only_on arm
veld_only
bare_compile_reporter -march=armv7-a -marm
bare_compile value.s -march=armv7-a <<'END'
.globl value, answer
.type value, %function
.type answer, %function
.arm
value: b answer
.thumb
answer: movs r0, 42
    bx lr
END
link_direct absolute report.o value.o
link_direct relative report.o value.o --pic-veneer
lacks 'add\s+r12, pc' disassemble absolute
has 'add\s+r12, pc' disassemble relative
prints 42 ./relative
