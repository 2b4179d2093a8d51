# In an output section longer than its branches reach, pools of thunks go between the input sections.
# tags: freestanding
only_on arm
bare_compile_reporter -mthumb
{
    echo '.syntax unified; .thumb; .globl value; .type value,%function; value: movs r0, 0'
    echo 'cmp r0, r0; beq.w hop0'
    # Each hop is a conditional branch, which reaches 1 MiB, to a place 2 MiB or more away.
    order=(0 5 1 6 2 7 3 8 4 9)
    for i in {0..9}; do
        echo ".section .text.n${order[i]},\"ax\"; .space 0x80000"
        echo ".globl hop$i; .type hop$i,%function; hop$i: adds r0, 4; bne.w hop$((i + 1))"
    done
    echo '.section .text.n9,"ax"; .arm; .balign 4; .globl hop10; .type hop10,%function; hop10: add r0, 2; bx lr'
} | bare_compile value.s
echo 'SECTIONS { .text 0x10000 : { *(.text) *(SORT(.text.*)) } .data : ALIGN(0x1000) { *(.data*) } }' >sorted.ld
link_direct exe report.o value.o -T sorted.ld
prints 42 ./exe
link_direct again report.o value.o -T sorted.ld --threads=1
same_bytes exe again

bare_compile huge.s <<<'.syntax unified; .thumb; .space 0x110000; beq.w value; .space 0x110000'
fails ld -o exe report.o value.o huge.o
says huge.o R_ARM_THM_JUMP19 'out of range'
