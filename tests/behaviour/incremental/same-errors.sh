# A link that would fail in full fails with the same message, and the next good edit links.
only_on x86_64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
prepare_value_printer
number=1
refused() {
    edit value.c "${@:2}"
    fails_like_full_link
    says "$1"
    fails relink
    set_value $((number += 1))
    relinks "$number"
}
refused value <<<'int renamed(void) { return 1; }'
refused value <<<'static int value(void) { return 1; }'
refused nowhere <<<'int nowhere(void); int value(void) { return nowhere(); }'
refused main <<<'int value(void) { return 1; } int main(void) {}'
refused R_X86_64_32 -fno-PIC <<<'int n; int value(void) { int *volatile at = &n; return *at; }'
refused R_X86_64_PC32 <<<'char huge[3L << 30]; int value(void) { __asm__("lea huge + 0x7fffffff(%rip), %rax"); }'

truncate -s 200 value.o
fails_like_full_link
rm value.o
fails_like_full_link
set_value 9
relinks 9

link=(cc -shared '-Wl,-z,defs' value.o)
out=libvalue.so
succeeds relink
edit value.c <<<'int nowhere(void); int value(void) { return nowhere(); }'
fails_like_full_link
