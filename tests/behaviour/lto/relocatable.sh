# -r of IR, alone or with plain objects, can be linked again.
veld_only
# shellcheck source=../../lto-lib.sh
. "$ROOT/tests/lto-lib.sh"

check() {
    ir_value_printer -g
    ir value.c -g <<<'int part(void); int value(void) { return part() + 2; }'
    compile part.c -fPIC <<<'int part(void) { return 40; }'
    link_ir mixed.o -g -r value.o part.o
    link_c exe mixed.o -x c main.c
    prints 42 ./exe
    link_ir pure.o -g -r main.o value.o
    link_ir exe -g pure.o part.o
    prints 42 ./exe
}
with_each_compiler check
