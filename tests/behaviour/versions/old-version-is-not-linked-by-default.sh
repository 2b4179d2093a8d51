echo 'V1 { global: value; local: *; };' >versions.map
shared libvalue.so -Wl,--version-script=versions.map <<<'__attribute__((symver("value@V1"))) int old(void) { return 1; }'
compile_value_printer
fails cc -o exe main.o libvalue.so
says undefined value
