# tags: threaded
not_with bfd "needs an index"
compile_value_printer
compile value.c -fPIE <<<'int value(void) { return 42; }'
compile unused.c -fPIE <<<'int unused;'
ar rcS libvalue.a unused.o value.o
link_c exe main.o libvalue.a
prints 42 ./exe
lacks unused nm exe
