only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
edit main.c -fno-builtin <<'EOF'
int printf(const char *, ...), optional(void) __attribute__((weak));
char *strdup(const char *);
int mallocs __attribute__((common)), tentative __attribute__((common));
__attribute__((weak)) int value(void) { return 1; }
int main(void) { strdup(""); printf("%d %d %d %d\n", value(), optional ? optional() : 0, tentative, mallocs > 0); }
EOF
edit early.c <<<''
edit late.c <<<''
link=(cc "${usual_flags[@]}" early.o main.o late.o)
prepares '1 0 0 0'
edit late.c <<<'int value(void) { return 2; }'
patches '2 0 0 0'
edit late.c <<<'__attribute__((weak)) int value(void) { return 3; }'
relinks '1 0 0 0'
edit early.c <<<'__attribute__((weak)) int value(void) { return 4; }'
relinks '4 0 0 0'
edit early.c <<<'int tentative = 5; int optional(void) { return 6; }'
relinks '1 6 5 0'
edit early.c <<<''
relinks '1 0 0 0'

# The C library calls the program's malloc, which must therefore be exported.
edit late.c <<<'extern int mallocs; void *__libc_malloc(long); void *malloc(long size) { mallocs++; return __libc_malloc(size); }'
relinks '1 0 0 1'
edit late.c <<<''
relinks '1 0 0 0'
