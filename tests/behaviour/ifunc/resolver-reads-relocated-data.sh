# IRELATIVE records come last, so a resolver may use the GOT and relocated pointers.
needs_ifuncs
compile value.c -fPIC <<'EOF'
extern int choice;
static int wrong(void) { return 0; }
static int right(void) { return 21; }
static int function(void);
int (*early_pointer)(void) = function;
int (*table[])(void) = {wrong, right};
static void *resolve(void) { return table[choice]; }
static int function(void) __attribute__((ifunc("resolve")));
int value(void) { return function() + early_pointer(); }
EOF
shared libchoice.so <<<'int choice = 1;'
compile_value_printer
link_c libvalue.so -shared value.o libchoice.so
link_c exe main.o libvalue.so -Wl,-rpath-link,.
prints 42 ./exe
link_c exe -pie main.o value.o libchoice.so -Wl,-z,now
prints 42 ./exe
