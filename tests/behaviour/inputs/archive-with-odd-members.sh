# Members that are not objects, or that end off a word boundary, do not disturb the ones after them.
compile_value_printer
compile value.c -fPIE <<<'int value(void) { return 42; }'
printf odd >notes.txt
ar rcs libvalue.a notes.txt value.o
printf '!<arch>\n' >libempty.a
link_c exe main.o libempty.a libvalue.a
prints 42 ./exe
