compile_value_printer
shared libinner.so <<<'int value(void) { return 42; }'
shared libouter.so libinner.so <<<'int value(void); int outer(void) { return value(); }'
fails cc -o exe main.o -Wl,--no-as-needed libouter.so -Wl,-rpath-link,.
says undefined value
