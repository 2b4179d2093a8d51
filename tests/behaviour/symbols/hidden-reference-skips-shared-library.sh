compile main.c -fPIE <<'EOF'
int printf(const char *, ...);
__attribute__((visibility("hidden"))) int value(void);
int main(void) { printf("%d\n", value()); }
EOF
shared libshared.so <<<'int value(void) { return 1; }'
archive libstatic.a <<<'int value(void) { return 2; }'
link_c exe main.o libshared.so libstatic.a
prints 2 ./exe
fails cc -o exe main.o libshared.so
says value
