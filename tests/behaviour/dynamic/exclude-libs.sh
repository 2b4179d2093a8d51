archive libone.a <<<'int one(void) { return 40; }'
archive libtwo.a <<<'int two(void) { return 2; }'
compile value.c -fPIC <<<'int one(void), two(void); int value(void) { return one() + two(); }'
compile_value_printer
check() {
    link_c libvalue.so -shared value.o -L. -lone ./libtwo.a "-Wl,--exclude-libs=$2"
    same "$1" "$(exported_symbols libvalue.so)"
}
check 'two value' libone.a
check value libone.a:libtwo.a
check value ALL
link_c exe main.o libvalue.so
prints 42 ./exe
