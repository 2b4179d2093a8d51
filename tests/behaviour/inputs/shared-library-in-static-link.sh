compile_value_printer
shared libvalue.so <<<'int value(void) { return 42; }'
fails cc -o exe -static main.o ./libvalue.so
says libvalue.so static
absent exe
