# The check for undefined symbols in shared inputs compares versions.
needs_glibc "whose loader ignores versions"
echo 'V1 { global: f; local: *; };' >versions.map
shared libb.so -Wl,--version-script=versions.map <<<'__attribute__((symver("f@V1"))) int old_f(void) { return 42; }'
shared liba.so libb.so <<<'__asm__(".symver f, f@V1"); int f(void); int value(void) { return f(); }'
compile_value_printer
link_c exe main.o liba.so libb.so
prints 42 ./exe
