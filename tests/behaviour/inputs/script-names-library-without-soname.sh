# The program records the path at which the library was found.
not_with lld "records the name in the script"
mkdir folder
compile value.c -fPIC <<<'int value(void) { return 42; }'
link_c folder/libvalue.so -shared value.o
compile_value_printer
echo 'INPUT(libvalue.so)' >script
link_c exe main.o script -Lfolder
same folder/libvalue.so "$(needed_libraries exe)"
prints 42 ./exe
