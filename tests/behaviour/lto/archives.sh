# IR members are found with no index or a blind one, and one that is not needed is not compiled.
veld_only
# shellcheck source=../../lto-lib.sh
. "$ROOT/tests/lto-lib.sh"

check() {
    ir_value_printer
    ir value.c <<<'int value(void) { return 42; }'
    ir unused.c <<<'int puts(const char *); int unused; __attribute__((constructor)) static void f(void) { puts("no"); }'
    ir_archive rcS libbare.a unused.o value.o
    mkdir thin
    ir_archive rcsT thin/libthin.a unused.o value.o
    # A plugin that knows no IR leaves `ar` as blind as one with no plugin.
    echo 'int onload(void *entries) { return 0; }' | gcc -shared -fPIC -xc - -o blind.so
    ar --plugin ./blind.so rcs libblind.a unused.o value.o
    for inputs in libbare.a thin/libthin.a libblind.a -Wl,--start-lib,unused.o,value.o,--end-lib; do
        link_ir exe main.o "$inputs"
        prints 42 ./exe
    done
}
with_each_compiler check
