# Looking up an exported IFUNC runs its resolver, so the entries that the resolver reads must be filled first.
needs_ifuncs
not_with lld "fills entries in the order of their symbols"
compile function.c -fPIC <<'EOF'
extern int setting;
static int high(void) { return 21; }
static int low(void) { return 0; }
static void *resolve(void) { return setting ? high : low; }
int function(void) __attribute__((ifunc("resolve")));
EOF
compile value.c -fPIC <<'EOF'
int function(void), (*in_data)(void) = function, setting = 1;
int value(void) { int (*volatile through_got)(void) = function; return through_got() + in_data(); }
EOF
link_c libvalue.so -shared function.o value.o
compile_value_printer
link_c exe main.o libvalue.so
prints 42 ./exe
