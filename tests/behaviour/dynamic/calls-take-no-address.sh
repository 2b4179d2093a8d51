# A call from position-dependent code does not make the PLT entry the function's address.
only_on i386 m68k
not_with lld "makes the entry canonical"
shared libvalue.so <<<'__attribute__((visibility("protected"))) int value(void) { return 42; }'
compile_value_printer -fno-pie
link_c exe -no-pie main.o libvalue.so
prints 42 ./exe
has ' 00000000 .* UND value' readelf --dyn-syms exe
