# A program that never compares their addresses may have a copy of protected data, or a PLT entry as the
# address of a protected function.
not_with bfd "has no such options"
only_on x86_64
shared libguarded.so <<'END'
#pragma GCC visibility push(protected)
const int constant = 40;
int function(void) { return 2; }
END
compile_value_printer
compile data.c -fno-PIE <<<'extern const int constant; int value(void) { return constant; }'
compile code.c -fno-PIE <<<'int function(void); int value(void) { int (*volatile pointer)(void) = function; return pointer(); }'
link_c exe -no-pie main.o data.o libguarded.so -Wl,--ignore-data-address-equality
prints 40 ./exe
link_c exe -no-pie main.o code.o libguarded.so -Wl,--ignore-function-address-equality
prints 2 ./exe
fails cc -no-pie main.o data.o libguarded.so -Wl,--ignore-function-address-equality
fails cc -no-pie main.o code.o libguarded.so -Wl,--ignore-data-address-equality
