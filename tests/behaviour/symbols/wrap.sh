compile_value_printer
compile wrapper.c -fPIE <<<'int __real_value(void); int __wrap_value(void) { return __real_value() + 2; }'
archive libstatic.a <<<'int value(void) { return 40; }'
link_c libshared.so -shared libstatic.o
ar rcs libwrapper.a wrapper.o
for real in libstatic.o libstatic.a ./libshared.so; do
    link_c exe -Wl,--wrap=value main.o libwrapper.a "$real"
    prints 42 ./exe
done
