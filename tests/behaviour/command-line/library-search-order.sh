# Folders are tried in order; within one, a shared library comes before an archive.
mkdir first second
compile_value_printer
archive first/libvalue.a <<<'int value(void) { return 1; }'
archive second/libvalue.a <<<'int value(void) { return 2; }'
shared second/libvalue.so <<<'int value(void) { return 3; }'
export LD_LIBRARY_PATH=second
check() {
    link_c exe main.o "${@:2}"
    prints "$1" ./exe
}
check 1 -Lfirst -Lsecond -lvalue
check 3 -Lnowhere -Lsecond -Lfirst -lvalue
check 2 -Lsecond -l:libvalue.a
check 2 -Lsecond -Wl,-Bstatic -lvalue -Wl,-Bdynamic
has INTERP readelf -l exe
check 3 -Lsecond -Wl,-Bstatic,-Bdynamic -lvalue
