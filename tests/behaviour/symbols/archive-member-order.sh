# Members take their archive's place on the command line, which decides the order of constructors.
# tags: threaded
announcer() { echo "int putchar(int); int $1; __attribute__((constructor)) static void init(void) { putchar(*\"$1\"); }"; }
announcer a | archive liba.a
announcer b | compile b.c -fPIE
announcer c | archive libc-part.a
compile main.c -fPIE <<<'extern int a, c; int main(void) { return c + a; }'
link_c exe main.o liba.a b.o libc-part.a
prints abc ./exe
