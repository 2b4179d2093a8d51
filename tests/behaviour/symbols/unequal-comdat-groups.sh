# Where the copies of a COMDAT group differ, a definition in one that loses does not count. The next best does.
only_on x86_64 i386 aarch64
compile_value_printer
compile value.c -fPIC <<<'extern int extra; int value(void) { return extra; }'
group='.section .data.group, "awG", @progbits, group, comdat'
compile winner.s <<<"$group; .weak group; group: .long 0"
compile loser.s <<<"$group; .weak group; group: .long 0; .globl extra; extra: .long 1"
compile weak.c <<<'__attribute__((weak)) int extra = 2;'
compile common.c -fcommon <<<'int extra;'
compile wide.c -fcommon <<<'int extra[100];'
compile strong.c <<<'int extra = 4;'
shared libextra.so <<<'int extra = 3;'

link_c exe main.o value.o loser.o winner.o weak.o
prints 1 ./exe
link_c exe main.o value.o winner.o loser.o weak.o libextra.so
prints 2 ./exe
link_c exe main.o value.o winner.o loser.o weak.o common.o wide.o
prints 0 ./exe
has ' 400 .* extra$' readelf -s exe
link_c exe main.o value.o winner.o loser.o common.o strong.o
prints 4 ./exe
link_c exe main.o value.o winner.o loser.o -Wl,--no-as-needed libextra.so
prints 3 ./exe
fails cc -o exe main.o value.o winner.o loser.o
says extra
