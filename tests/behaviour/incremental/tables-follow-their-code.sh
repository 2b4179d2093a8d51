# A table whose entries have SHF_LINK_ORDER stays sorted by the addresses of their functions when those move.
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
compile_value_printer -g
edit value.c <<'EOF'
extern char *__start_table[], *__stop_table[];
int value(void)
{
    for (char **entry = __start_table + 1; entry < __stop_table; entry++)
        if (entry[-1] >= entry[0]) return -1;
    return __stop_table - __start_table;
}
EOF
# set_function NAME SIZE
set_function() {
    compile "$1.s" <<<".section .text.$1, \"ax\"; $1: .space $2; .section table, \"awo\", @progbits, $1; .quad $1"
}
for name in first second third; do set_function "$name" 8; done
link=(cc main.o value.o first.o second.o third.o)
prepares 3
for name in first second; do
    set_function "$name" 800
    succeeds relink
    noted "$PATCHED"
    prints 3 ./exe
done
