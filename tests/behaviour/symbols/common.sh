# Commons merge to the largest size and alignment, lose to a definition and beat a weak one.
# tags: threaded
compile small.c -fPIE -fcommon <<<'_Alignas(256) char buffer[1]; char after; int defined, over_weak;'
compile large.c -fPIE -fcommon <<<'char buffer[1000];'
compile defined.c -fPIE <<<'int defined = 42; __attribute__((weak)) int over_weak = 9;'
compile main.c -fPIE <<'EOF'
int printf(const char *, ...);
extern char buffer[1000], after;
extern int defined, over_weak;
int main(void) {
    __builtin_memset(buffer, 1, sizeof buffer);
    printf("%d %d %d %d\n", (int)((unsigned long)buffer % 256), after, defined, over_weak);
}
EOF
link_c exe main.o small.o large.o defined.o
prints '0 0 42 0' ./exe
link_c exe main.o defined.o large.o small.o
prints '0 0 42 0' ./exe
has ' 1000 OBJECT .* buffer' readelf -s exe
