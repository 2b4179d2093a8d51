only_on x86_64
compile value.s <<'EOF'
.globl value
value:  push %rbx
        call *twenty@GOTPCREL(%rip)
        mov number@GOTPCREL(%rip), %r11
        add (%r11), %eax
        mov %eax, %edi
        pop %rbx
        jmp *plus_two@GOTPCREL(%rip)
EOF
compile others.s <<'EOF'
# Gives 1 if arithmetic with a GOT entry, and a read of its upper half, see the address.
.globl others
others: lea number(%rip), %rcx
        xor %eax, %eax
        cmp number@GOTPCREL(%rip), %rcx
        jne 1f
        xor %r9d, %r9d
        add number@GOTPCREL(%rip), %r9
        test %r9, number@GOTPCREL(%rip)
        jz 1f
        sub number@GOTPCREL(%rip), %r9
        jnz 1f
        mov number@GOTPCREL+4(%rip), %edx
        shr $32, %rcx
        cmp %ecx, %edx
        sete %al
1:      ret
EOF
compile parts.c -fPIE <<<'int number = 20, others(void); int twenty(void) { return 20 * others(); } int plus_two(int x) { return x + 2; }'
compile_value_printer
prints_in_every_kind 42 link_c main.o value.o others.o parts.o
lacks '(mov|call|jmp) .*\(%rip\)' objdump --disassemble=value exe-pie
link_c exe -pie main.o value.o others.o parts.o -Wl,--no-relax
prints 42 ./exe
has 'mov .*\(%rip\)' objdump --disassemble=value exe
