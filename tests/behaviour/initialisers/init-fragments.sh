# .init is one function made of pieces from several objects, so the gaps between them are executed.
only_on x86_64
not_with lld "fills the gaps with traps"
compile one.s <<<$'.section .init,"ax"\n.balign 32\nmovl $4, number(%rip)'
compile two.s <<<$'.section .init,"ax"\n.balign 64\nimul $10, number(%rip), %eax\nadd $2, %eax\nmov %eax, number(%rip)'
compile value.c -fPIE <<<'int number; int value(void) { return number; }'
compile_value_printer
prints_in_every_kind 42 link_c main.o one.o value.o two.o -Wl,--gc-sections
