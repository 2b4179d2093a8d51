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

# Another module may stand in for what another file defines.
bare_compile elsewhere.c -fPIC <<<'void elsewhere(void) {}'
fails ld -shared -o library.so bare.o elsewhere.o
says elsewhere

# A tail call within a file has no no-op. Its stub must leave the TOC pointer that the first caller saved.
veld_only
bare_compile tail.c -fPIE -O2 <<'END'
__attribute__((noinline)) int inner(volatile int *number) { return *number; }
int outer(volatile int *number) { return inner(number + 1); }
END
link_direct library.so -shared tail.o
stub=$(disassemble -j .text library.so | awk '$2 == "b" && !found++ { print $3 }')
has '^ *[0-9a-f]+:\s+addis' disassemble library.so --start-address="$stub" --stop-address=$((stub + 4))
