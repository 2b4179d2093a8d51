# A call through the alias reaches the function that the resolver picks, and not the resolver.
needs_ifuncs
not_with lld "drops the alias's type"
compile chosen.c -fPIC <<'EOF'
static int implementation(void) { return 21; }
static void *resolve(void) { return implementation; }
int chosen(void) __attribute__((ifunc("resolve")));
int alias(void), (*pointer)(void) = alias;
int value(void) { return pointer == alias ? alias() + pointer() : -1; }
EOF
compile_value_printer
prints_in_every_kind 42 link_c main.o chosen.o -Wl,--defsym=alias=chosen,--gc-sections
for binding in -Bsymbolic -Bno-symbolic; do
    link_c libvalue.so -shared chosen.o "-Wl,$binding,--defsym=alias=chosen"
    link_c exe main.o libvalue.so
    prints 42 ./exe
done
