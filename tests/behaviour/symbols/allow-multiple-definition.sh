compile_value_printer
compile one.c -fPIE <<<'int value(void) { return 1; }'
compile two.c -fPIE <<<'int value(void) { return 2; }'
link_c exe main.o one.o two.o -Wl,--allow-multiple-definition
prints 1 ./exe
link_c exe main.o two.o one.o -Wl,-z,muldefs
prints 2 ./exe
