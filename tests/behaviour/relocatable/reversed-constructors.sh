# .ctors runs backwards, so it is turned round in .init_array, and its relocations with it.
compile main.c -fPIE <<'END'
int puts(const char *);
static void first(void) { puts("first"); }
static void second(void) { puts("second"); }
__attribute__((used, section(".ctors"), aligned(sizeof(void *)))) static void (*list[])(void) = {second, first};
int main(void) {}
END
link_direct plain.o -r main.o
link_c exe plain.o
prints $'first\nsecond' ./exe

echo 'SECTIONS { .init_array : { *(.ctors) } }' >array.ld
link_direct moved.o -r -T array.ld main.o
link_c exe moved.o
prints $'first\nsecond' ./exe
