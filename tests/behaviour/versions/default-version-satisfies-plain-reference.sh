echo 'V1 { global: *; };' >versions.map
archive libinner.a <<<'__attribute__((symver("inner@@V1"))) int implementation(void) { return 42; }'
shared libvalue.so libinner.a -Wl,--version-script=versions.map,-z,defs <<<'int inner(void); int value(void) { return inner(); }'
compile_value_printer
link_c exe main.o libvalue.so
prints 42 ./exe
has '[TD] inner@@V1' nm -D libvalue.so
