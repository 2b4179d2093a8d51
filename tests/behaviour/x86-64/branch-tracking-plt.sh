# When every object is marked for it, each PLT entry starts with a landing instruction.
only_on x86_64 x32
compile value.c -fPIC -fcf-protection=full <<<'int atoi(const char *); int value(void) { return atoi("42"); }'
link_c libvalue.so -shared -nostartfiles value.o
has 'feature: IBT' readelf -n libvalue.so
has endbr64 objdump -d -j .plt -j .plt.sec libvalue.so
compile_value_printer
link_c exe main.o libvalue.so
prints 42 ./exe
