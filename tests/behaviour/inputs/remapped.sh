veld_only
compile_value_printer
compile real.c -fPIE <<<'int value(void) { return 1; }'
compile 'my fake.c' -fPIE <<<'int value(void) { return 2; }'
link_c exe main.o real.o gone.o -Wl,--remap-inputs='re*.o=my fake.o',--remap-inputs=gone.o=/dev/null
prints 2 ./exe

archive libvalue.a <<<'int value(void) { return 3; }'
printf '\xef\xbb\xbf# rules\r\n\r\n\t*/libvalue.a = my fake.o # why\r\ngone.o\t/dev/null' >rules
link_c exe main.o gone.o -L. -lvalue -Wl,--remap-inputs-file=rules
prints 2 ./exe
printf '\nlonely\n' >rules
fails ld -o exe main.o --remap-inputs-file=rules
says 'rules:2: expected GLOB=FILE'
