compile value.c -fPIE <<<'int end = 40, etext = 1, edata = 1; int value(void) { return end + etext + edata; }'
compile_value_printer
link_c exe main.o value.o
prints 42 ./exe
