compile_value_printer
compile weak.c -fPIE <<<'__attribute__((weak)) int optional(void); int weak(void) { return optional ? optional() : 0; }'
shared libvalue.so <<<'int value(void) { return 42; }'
shared libunused.so <<<'int unused;'
shared liboptional.so <<<'int optional(void) { return 1; }'
link_c exe main.o weak.o -Wl,--as-needed libunused.so liboptional.so libvalue.so
prints 42 ./exe
same libvalue.so "$(needed_libraries exe)"
link_c exe main.o -Wl,--no-as-needed libunused.so libvalue.so libunused.so -Wl,--as-needed liboptional.so
same 'libunused.so libvalue.so' "$(needed_libraries exe)"
