# Each digit says whose definition the library used: 1 for its own, 2 for the program's.
compile library.c -fPIC <<'EOF'
int data = 1;
int function(void) { return 1; }
__attribute__((weak)) int weak_function(void) { return 1; }
int value(void) { return data * 100 + function() * 10 + weak_function(); }
EOF
compile rivals.c -fPIE <<<'int data = 2; int function(void) { return 2; } int weak_function(void) { return 2; }'
compile_value_printer
link_c libvalue.so -shared library.o
link_c exe main.o rivals.o libvalue.so
echo '{ function; };' >function.list
check() {
    link_c libvalue.so -shared library.o "${@:2}"
    prints "$1" ./exe
    same 'data function value weak_function' "$(exported_symbols libvalue.so)"
}
check 222
check 111 -Wl,-Bsymbolic
check 211 -Wl,-Bsymbolic-functions
check 222 -Wl,-Bsymbolic,-Bno-symbolic
check 121 -Wl,--dynamic-list=function.list
not_with bfd "has no options for weak definitions"
check 212 -Wl,-Bsymbolic-non-weak-functions
check 112 -Wl,-Bsymbolic-non-weak
