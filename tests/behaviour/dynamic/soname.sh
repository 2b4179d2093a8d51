# DT_NEEDED holds the soname; failing that, the name that was searched for, or the path as written.
mkdir lib
compile_value_printer
compile value.c -fPIC <<<'int value(void) { return 42; }'
link_c libvalue.so.1 -shared value.o -Wl,-soname,libvalue.so.1
ln -s libvalue.so.1 libvalue.so
link_c exe main.o -L. -lvalue
prints 42 ./exe
same libvalue.so.1 "$(needed_libraries exe)"

link_c lib/libnameless.so -shared value.o
link_c exe main.o -Llib -lnameless
same libnameless.so "$(needed_libraries exe)"
link_c exe main.o lib/libnameless.so
same lib/libnameless.so "$(needed_libraries exe)"
prints 42 ./exe
