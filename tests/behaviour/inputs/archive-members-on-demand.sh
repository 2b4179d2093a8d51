# tags: threaded
compile_value_printer
compile first.c -fPIE <<<'int second(void); int value(void) { return second() + 2; }'
compile a-member-with-a-rather-long-name.c -fPIE <<<'int second(void) { return 40; }'
compile unused.c -fPIE <<<'int nowhere(void); int unused(void) { return nowhere(); }'
ar rcs libparts.a a-member-with-a-rather-long-name.o unused.o first.o
link_c exe main.o -L. -lparts
prints 42 ./exe
lacks unused nm exe
