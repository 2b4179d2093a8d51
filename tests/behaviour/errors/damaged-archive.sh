# tags: slow
veld_only
compile start.c -fPIE <<<'extern int one, two; int _start(void) { return one + two; }'
compile one.s <<<$'.data\n.globl one\n.balign 4\none: .long 1'
compile a-member-with-a-long-name.s <<<$'.data\n.globl two\n.balign 4\ntwo: .long 2'
ar rcs libparts.a one.o a-member-*.o
ar rcsT libthin.a one.o a-member-*.o
damage libparts.a start.o
damage libthin.a start.o
