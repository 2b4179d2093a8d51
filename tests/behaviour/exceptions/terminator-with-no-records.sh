# The program walks the records from a label, as an unwinder would.
only_on x86_64
compile begin.s <<'EOF'
.section .eh_frame,"a",@unwind
frames:
.text
.globl _start
_start: lea frames(%rip), %rsi
1:      mov (%rsi), %edi
        lea 4(%rsi,%rdi), %rsi
        test %edi, %edi
        jnz 1b
        mov $60, %eax
        syscall
EOF
compile unused.c -ffunction-sections <<<'void unused(void) {}'
compile end.s <<<$'.section .eh_frame,"a",@unwind\n.long 0'
link_direct exe --gc-sections begin.o unused.o end.o
prints '' ./exe
has 'ZERO terminator' readelf --debug-dump=frames exe
