compile_hello
compile record.c -fPIE <<<'extern int nowhere; __attribute__((section("registry"), used)) static int *record = &nowhere;'
link_c exe hello.o record.o -Wl,--gc-sections
prints hello ./exe
lacks registry readelf -S exe
