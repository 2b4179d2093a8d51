compile_hello
archive libextra.a <<<'int puts(const char *), extra; __attribute__((constructor)) static void init(void) { puts("extra"); }'
link_c exe hello.o -Wl,-u,extra,--undefined=nowhere libextra.a
prints $'extra\nhello' ./exe
not_with lld "has no --require-defined"
link_c exe hello.o -Wl,--require-defined=extra libextra.a
prints $'extra\nhello' ./exe
fails cc -o exe hello.o -Wl,--require-defined=nowhere
says nowhere
