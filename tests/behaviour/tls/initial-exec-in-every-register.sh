# %rsp and %r12 need another encoding than the rest once the load is relaxed.
only_on x86_64
{
    echo '.globl value; value: push %rbx; push %rbp; push %r12; push %r13; xor %eax, %eax'
    for register in rcx rbx rbp rdi r8 r12 r13; do
        echo "mov number@gottpoff(%rip), %$register; add %fs:(%$register), %eax"
        echo "mov %fs:0, %$register; add number@gottpoff(%rip), %$register; add (%$register), %eax"
    done
    echo 'pop %r13; pop %r12; pop %rbp; pop %rbx; ret'
} | compile value.s
compile number.c -fPIE <<<'__thread int before = 1, number = 3;'
compile_value_printer
prints_in_every_kind 42 link_c main.o value.o number.o
