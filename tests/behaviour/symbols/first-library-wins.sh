# tags: threaded
compile_value_printer
archive libone.a <<<'int value(void) { return 1; }'
archive libtwo.a <<<'int value(void) { return 2; }'
shared libthree.so <<<'int value(void) { return 3; }'
shared libfour.so <<<'int value(void) { return 4; }'
check() {
    link_c exe main.o "${@:2}"
    prints "$1" ./exe
}
check 1 libone.a libtwo.a libone.a
check 2 libtwo.a libone.a
check 1 libone.a libthree.so
check 3 libthree.so libone.a
check 4 libfour.so libthree.so
check 2 libtwo.o libone.a
