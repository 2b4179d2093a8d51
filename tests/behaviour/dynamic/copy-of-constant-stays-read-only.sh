shared libdata.so <<<'const int constant = 42;'
compile main.c -fno-PIE <<'EOF'
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
extern const int constant;
static void on_fault(int number) { _exit(0); }
int main(void) {
    dprintf(1, "%d\n", constant);
    signal(SIGSEGV, on_fault);
    *(volatile int *)&constant = 1;
    puts("writable");
}
EOF
link_c exe -no-pie main.o libdata.so -Wl,-z,relro
prints 42 ./exe
