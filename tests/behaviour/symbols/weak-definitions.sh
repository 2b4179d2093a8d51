# A strong definition wins wherever it is; among weak ones, the first.
# tags: threaded
compile_value_printer
compile weak1.c -fPIE <<<'__attribute__((weak)) int value(void) { return 1; }'
compile weak2.c -fPIE <<<'__attribute__((weak)) int value(void) { return 2; }'
archive libstrong.a <<<'int value(void) { return 3; }'
check() {
    link_c exe main.o "${@:2}"
    prints "$1" ./exe
}
check 1 weak1.o weak2.o
check 2 weak2.o weak1.o
check 3 weak1.o libstrong.o weak2.o
check 3 libstrong.o weak1.o
check 1 weak1.o libstrong.a
