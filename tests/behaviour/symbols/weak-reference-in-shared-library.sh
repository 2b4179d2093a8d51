# It is left for the loader to fill in.
shared libvalue.so -Wl,--no-undefined <<<'__attribute__((weak)) int hook(void); int value(void) { return hook ? hook() : 0; }'
compile_value_printer
compile hook.c -fPIE <<<'int hook(void) { return 42; }'
link_c exe main.o libvalue.so
prints 0 ./exe
link_c exe main.o hook.o libvalue.so
prints 42 ./exe
