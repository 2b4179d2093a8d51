# A relative name in a script is looked for beside the script.
mkdir lib
compile_value_printer
archive lib/libreal.a <<<'int value(void) { return 42; }'
echo 'INPUT(libreal.a)' >lib/libvalue.so
link_c exe main.o lib/libvalue.so
prints 42 ./exe
