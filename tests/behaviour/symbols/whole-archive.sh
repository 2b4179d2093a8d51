# tags: threaded
compile_hello
archive libwanted.a <<<'int puts(const char *); __attribute__((constructor)) static void init(void) { puts("wanted"); }'
archive libother.a <<<'int puts(const char *); __attribute__((constructor)) static void init(void) { puts("other"); }'
link_c exe hello.o -Wl,--whole-archive libwanted.a -Wl,--no-whole-archive libother.a
prints $'wanted\nhello' ./exe
