compile_value_printer
compile weak.c -fPIE <<<'__attribute__((weak)) int value(void) { return 1; }'
shared libstrong.so <<<'int value(void) { return 2; }'
link_c exe main.o weak.o libstrong.so
prints 1 ./exe
link_c exe main.o libstrong.so weak.o
prints 1 ./exe
