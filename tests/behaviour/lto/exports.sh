# Versions, visibility and --exclude-libs hold for what IR defines.
veld_only
# shellcheck source=../../lto-lib.sh
. "$ROOT/tests/lto-lib.sh"

check() {
    ir api.c <<'END'
int helper(void), from_plain(void);
__attribute__((visibility("hidden"))) int hidden_by_ir(void);
int unlisted(void) { return hidden_by_ir(); }
int old_value(void) { return 1; }
int new_value(void) { return helper() + from_plain(); }
#ifdef __clang__
__asm__(".symver old_value, value@V1\n.symver new_value, value@@V2");
#else
__attribute__((symver("value@V1"))) int old_value(void);
__attribute__((symver("value@@V2"))) int new_value(void);
#endif
END
    ir helper.c <<<'int helper(void) { return 21; }'
    ir_archive rcs libhelper.a helper.o
    compile plain.c -fPIC <<<'int helper(void); int from_plain(void) { return helper(); } int hidden_by_ir(void) { return 0; }'
    # The script is a pipe, which the second pass cannot read again.
    echo 'V1 { global: value; helper; hidden_by_ir; local: *; }; V2 { value; } V1;' |
        link_ir libapi.so -shared api.o plain.o libhelper.a -Wl,--version-script=/dev/stdin,--exclude-libs=ALL
    same 'value@@V2 value@V1' "$(LC_ALL=C exported_symbols libapi.so)"
    lacks unlisted nm libapi.so
    ir_value_printer
    link_ir exe main.o libapi.so -rdynamic
    prints 42 ./exe
    same main "$(exported_symbols exe)"
}
with_each_compiler check
