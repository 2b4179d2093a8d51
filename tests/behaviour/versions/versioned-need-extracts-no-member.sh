echo 'V1 { g; };' >versions.map
shared libg.so -Wl,--version-script=versions.map <<<'int g(void) { return 42; }'
shared libvalue.so libg.so <<<'int g(void); int value(void) { return g(); }'
archive libplain.a <<<'int g(void) { return 1; }'
compile_value_printer
link_c exe main.o libvalue.so libplain.a -Wl,-rpath-link,.
prints 42 ./exe
lacks 'T g$' nm exe
