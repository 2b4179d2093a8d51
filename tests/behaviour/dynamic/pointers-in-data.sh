# Initialisers that point into a library, with an offset, need no copy and no PLT entry.
shared libtable.so <<<'int table[] = {1, 2, 40}; int two(void) { return 2; }'
compile value.c -fPIC <<'EOF'
extern int table[], two(void);
int *const last = &table[2], *before = table - 1;
int (*function)(void) = two;
int value(void) { return **(int *const volatile *)&last + function() + before[1] - 1; }
EOF
compile_value_printer
for kind in -pie -no-pie; do
    link_c exe "$kind" main.o value.o libtable.so
    prints 42 ./exe
done
