only_on x86_64
not_with lld "stops at the first library that it finds"
mkdir foreign-archive foreign-shared native
compile_value_printer
archive foreign-archive/libvalue.a -m32 <<<'int value(void) { return 32; }'
needs ld.bfd
ld.bfd -m elf_i386 -shared -o foreign-shared/libvalue.so foreign-archive/libvalue.o
archive native/libvalue.a <<<'int value(void) { return 64; }'
succeeds link_c exe main.o -Lforeign-archive -Lforeign-shared -Lnative -lvalue
says 'skipping incompatible' foreign-archive/libvalue.a foreign-shared/libvalue.so
prints 64 ./exe
