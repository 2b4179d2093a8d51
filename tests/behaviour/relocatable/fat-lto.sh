# One part's IR must not stand for the whole object in a later link with the compiler's plugin.
not_with bfd 'keeps the IR'
compile fat.c -fPIE -flto -ffat-lto-objects <<<'int plain(void); int value(void) { return plain() + 2; }'
compile plain.c -fPIE <<<'int plain(void) { return 40; }'
compile_value_printer
link_direct joined.o -r fat.o plain.o
cc -fuse-ld=bfd -flto -o exe main.o joined.o
prints 42 ./exe
