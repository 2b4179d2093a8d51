# The loader expects DT_PLTGOT wherever there is DT_JMPREL, even if no PLT entry is lazy.
needs_ifuncs
compile function.c -fPIC -fno-plt <<'EOF'
static int chosen(void) { return 41; }
static void *resolve(void) { return chosen; }
__attribute__((visibility("hidden"))) int function(void) __attribute__((ifunc("resolve")));
EOF
compile value.c -fPIC -fno-plt <<<'int function(void); int value(void) { return function() + 1; }'
link_c libvalue.so -shared -nostartfiles -Wl,-z,lazy value.o function.o
compile_value_printer
link_c exe main.o libvalue.so
prints 42 ./exe
