# Archives give only the members that are needed, and shared libraries are refused.
archive libused.a <<<'int used(void) { return 42; }'
archive libspare.a <<<'int spare(void) { return 0; }'
shared libused.so <<<'int used(void) { return 0; }'
compile value.c -fPIE <<<'int used(void); int value(void) { return used(); }'
compile_value_printer
link_direct joined.o -r value.o -L. -lused -lspare
lacks spare nm joined.o
link_c exe main.o joined.o
prints 42 ./exe
link_direct whole.o -r --whole-archive libspare.a
has ' T spare' nm whole.o
fails ld -r -o bad.o value.o libused.so
says libused.so
