only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
compile_value_printer -g
edit rest.c <<<'__asm__(".text; .fill 1000000, 1, 0x90");'
# grown_by BYTES PERCENT-OPTION...: prepares a megabyte of code, and then adds to it.
grown_by() {
    link=(cc main.o rest.o value.o "${@:2}")
    set_value 1
    prepares 1
    edit value.c <<<"int value(void) { __asm__(\".fill $1, 1, 0x90\"); return 2; }"
}
grown_by 220000
patches 2
grown_by 260000
falls_back reserve 2
grown_by 450000 -Wl,--incremental-reserve=50
patches 2
grown_by 5000 -Wl,--incremental-reserve=0
falls_back reserve 2
fails link_to exe --incremental --incremental-reserve=much
says much

# Small sections have room for an ordinary edit.
link=(cc main.o value.o)
edit value.c <<<'_Thread_local int local = 1; int value(void) { return local; }'
prepares 1
edit value.c <<<'_Thread_local int local[25] = {3}; char data[6000] = {1}, zeros[6000]; int value(void) { __asm__(".fill 6000, 1, 0x90"); return *local; }'
patches 3
