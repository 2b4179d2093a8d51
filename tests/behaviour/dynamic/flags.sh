compile value.c -fPIC <<<'int value(void) { return 42; }'
link_c libvalue.so -shared value.o -Wl,-z,nodelete,-z,nodlopen,-z,origin,-z,initfirst,-z,interpose,-z,now
for flag in NODELETE NOOPEN ORIGIN INITFIRST INTERPOSE NOW; do has "FLAGS_1.* $flag" readelf -d libvalue.so; done
compile_value_printer
link_c exe main.o libvalue.so
prints 42 ./exe
