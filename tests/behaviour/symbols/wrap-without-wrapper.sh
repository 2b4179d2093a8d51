compile_value_printer
compile value.c -fPIE <<<'int __real_f(void); int value(void) { return __real_f(); }'
archive libf.a <<<'int f(void) { return 42; }'
link_c exe -Wl,--wrap=f,--wrap=never_mentioned main.o value.o libf.a
prints 42 ./exe
