# tags: threaded
compile_value_printer
compile value.c -fPIE <<<'int middle(void); int value(void) { return middle() + 1; }'
compile last.c -fPIE <<<'int last(void) { return 40; }'
ar rcs libends.a value.o last.o
archive libmiddle.a <<<'int last(void); int middle(void) { return last() + 1; }'
link_c exe main.o -Wl,--start-group libends.a libmiddle.a -Wl,--end-group
prints 42 ./exe
not_with bfd "searches an archive only where it stands"
link_c exe libmiddle.a libends.a main.o
prints 42 ./exe
