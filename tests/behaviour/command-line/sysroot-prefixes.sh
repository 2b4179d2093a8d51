mkdir -p root/lib
compile start.c -fPIE <<<'int value(void); int _start(void) { return value(); }'
archive root/lib/libvalue.a <<<'int value(void) { return 42; }'
link_direct exe "--sysroot=$PWD/root" start.o -L=/lib -lvalue
link_direct exe start.o -L =/lib -lvalue "--sysroot=$PWD/root"
fails ld -o exe start.o -L=/lib -lvalue
not_with lld "does not know \$SYSROOT"
link_direct exe "--sysroot=$PWD/root" start.o "-L\$SYSROOT/lib" -lvalue
