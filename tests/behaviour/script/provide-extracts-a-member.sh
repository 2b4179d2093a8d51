# A PROVIDE that takes effect extracts the members that its expression needs, and one that does not extracts none.
compile_value_printer
archive libdefault.a <<<'int default_value(void) { return 42; }'
archive libspare.a <<<'int spare(void) { return 1; }'
echo 'PROVIDE(value = fallback); PROVIDE(fallback = default_value); PROVIDE(unused = spare);' >provide.ld
link_c exe main.o provide.ld libdefault.a libspare.a
prints 42 ./exe
lacks ' spare$' nm exe

compile own.c -fPIE <<<'int value(void) { return 7; }'
link_c exe main.o own.o provide.ld libdefault.a libspare.a
prints 7 ./exe
lacks ' default_value$' nm exe
