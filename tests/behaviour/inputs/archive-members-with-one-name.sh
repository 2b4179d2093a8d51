mkdir a b
compile_value_printer
compile a/part.c -fPIE <<<'int other(void); int value(void) { return other() + 2; }'
compile b/part.c -fPIE <<<'int other(void) { return 40; }'
ar qcs libparts.a a/part.o b/part.o
link_c exe main.o libparts.a
prints 42 ./exe
