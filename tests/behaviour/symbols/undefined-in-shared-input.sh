shared libvalue.so <<<'int missing(void); int rarely(void) { return missing(); } int value(void) { return 42; }'
compile_value_printer
fails cc -o exe main.o libvalue.so
says undefined missing libvalue.so
link_c exe main.o libvalue.so -Wl,--allow-shlib-undefined
# That takes lazy binding.
if has_glibc; then prints 42 ./exe; fi

compile user.c -fPIC <<<'int value(void); int user(void) { return value(); }'
link_c libuser.so -shared user.o libvalue.so
fails cc -o libuser.so -shared user.o libvalue.so -Wl,--no-allow-shlib-undefined
says missing
veld_says 'libvalue.so: --no-allow-shlib-undefined: undefined symbol: missing'

# The program does not name libvalue.so, but loads it all the same.
shared libouter.so libvalue.so <<<'int value(void); int outer(void) { return value(); }'
compile outer.c -fPIE <<<'int outer(void); int main(void) { return outer(); }'
fails cc -o exe outer.o -Wl,--as-needed libouter.so libvalue.so
says missing libvalue.so
