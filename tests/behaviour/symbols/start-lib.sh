not_with bfd "has no --start-lib"
compile_value_printer
compile value.c -fPIE <<<'int value(void) { return 42; }'
compile rival.c -fPIE <<<'int value(void) { return 1; } int unused;'
link_c exe main.o -Wl,--start-lib value.o rival.o -Wl,--end-lib
prints 42 ./exe
lacks unused nm exe
