compile a.c -fPIC <<'END'
int old(void) { return 1; }
int new(void) { return 2; }
__asm__(".symver old, get@V1; .symver new, get@@V2");
END
compile b.c -fPIC <<'END'
int get(void), get_old(void);
__asm__(".symver get_old, get@V1");
int value(void) { return 10 * get() + get_old(); }
END
echo 'V1 { global: get; value; local: *; }; V2 { global: get; } V1;' >versions
compile_value_printer
link_direct joined.o -r a.o b.o
link_c libjoined.so -shared joined.o -Wl,--version-script=versions
same 'get@@V2 get@V1 value@@V1' "$(LC_ALL=C exported_symbols libjoined.so)"
needs_glibc "whose loader ignores versions"
link_c exe main.o libjoined.so
prints 21 ./exe
