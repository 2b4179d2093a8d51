needs_ifuncs
shared libvalue.so <<'EOF'
static int chosen(void) { return 14; }
static void *resolve(void) { return chosen; }
int exported(void) __attribute__((ifunc("resolve")));
static int local(void) __attribute__((ifunc("resolve")));
int (*pointer)(void) = local;
int inside(void) { return local() + pointer(); }
EOF
cat >main.c <<<'int printf(const char *, ...), exported(void), inside(void); int main(void) { printf("%d\n", exported() + inside()); }'
recompile main.c main.o -fPIE
for flags in -pie -no-pie -Wl,-z,now; do
    link_c exe "$flags" main.o libvalue.so
    prints 42 ./exe
done
has ' i exported' nm -D libvalue.so
