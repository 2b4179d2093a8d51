# A function that the library has since lost does no harm until it is called, unless binding is immediate.
needs_glibc "which always binds at once"
compile main.c -fPIE <<'EOF'
int printf(const char *, ...), lost(void), sum(int, int, int, int, int, int);
int main(int argc, char **argv) { printf("%d\n", argc > 5 ? lost() : sum(1, 2, 3, 4, 5, 6) + sum(6, 5, 4, 3, 2, 1)); }
EOF
compile lost.c -fPIC <<<'int lost(void) { return 0; }'
shared libsum.so lost.o <<<'int sum(int a, int b, int c, int d, int e, int f) { return a + b + c + d + e + f; }'
link_c lazy-pie -pie main.o libsum.so -Wl,-z,lazy
link_c lazy-fixed -no-pie main.o libsum.so -Wl,-z,lazy
link_c now main.o libsum.so -Wl,-z,now
prints 42 ./now

link_c libsum.so -shared libsum.o
prints 42 ./lazy-pie
prints 42 ./lazy-fixed
if run ./now 2>messages; then fail "binding was not immediate"; fi
says 'undefined symbol: lost'
