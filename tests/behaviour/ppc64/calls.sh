# The linker provides the routines that save registers. An alias keeps its function's entry points.
# tags: freestanding
only_on ppc64le ppc64
bare_compile_reporter
bare_compile value.c -fPIC -fno-semantic-interposition <<'END'
volatile int number = 20;
int real(void) { return number; }
int alias(void);
int value(void) {
    register long kept __asm__("r30") = 22;
    register long area __asm__("r12");
    long saved[2];
    __asm__ volatile("addi 12, %2, 16; bl _savegpr1_30; li 30, 0; bl _restgpr1_30" : "+r"(kept), "=&r"(area) : "b"(saved) : "lr", "memory");
    return kept + alias();
}
END
link_direct exe report.o value.o --defsym alias=real
prints 42 ./exe

bare_compile bare.s <<<'bl elsewhere; blr'
fails ld -shared -o library.so bare.o
says elsewhere
veld_says 'lacks the no-op'
