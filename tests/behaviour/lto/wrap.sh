# --wrap reaches calls in IR, or the link is refused.
veld_only
# shellcheck source=../../lto-lib.sh
. "$ROOT/tests/lto-lib.sh"

check() {
    ir_value_printer
    ir wrapper.c <<<'int __real_value(void); int __wrap_value(void) { return __real_value() + 2; }'
    compile value.c -fPIC <<<'int value(void) { return 40; }'
    link_ir exe main.o wrapper.o value.o -Wl,--wrap=value
    prints 42 ./exe
    driver -c -fPIC value.c
    if [[ $compiler == gcc ]]; then
        fails driver main.o wrapper.o value.o -Wl,--wrap=value
        says 'value.o: cannot wrap value'
        driver -c -fPIC -ffat-lto-objects value.c
    fi
    link_ir exe main.o wrapper.o value.o -Wl,--wrap=value
    prints 42 ./exe
}
with_each_compiler check
