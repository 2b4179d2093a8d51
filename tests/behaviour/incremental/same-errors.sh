# A link that would fail in full fails with the same message, and the next good edit links.
only_on x86_64 aarch64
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
if on_target x86_64; then
    refused R_X86_64_32 -fno-PIC <<<'int n; int value(void) { int *volatile at = &n; return *at; }'
    refused R_X86_64_PC32 <<<'char huge[3L << 30]; int value(void) { __asm__("lea huge + 0x7fffffff(%rip), %rax"); }'
else
    refused R_AARCH64_MOVW_UABS <<<'int n; int value(void) { __asm__("movz x0, :abs_g3:n"); }'
    refused R_AARCH64_ADR_PREL_LO21 <<<'static char huge[2 << 20]; int value(void) { __asm__("adr x0, huge + 0x1fffff"); return *huge; }'
fi

truncate -s 200 value.o
fails_like_full_link
rm value.o
fails_like_full_link
set_value 9
relinks 9

# A name that -u gives may stay undefined only while nothing live refers to it.
edit caller.c <<<'int nowhere(void); int caller(void) { return nowhere(); }'
link=(cc "${usual_flags[@]}" -u nowhere main.o value.o caller.o)
prepares 9
refused nowhere <<<'int caller(void); int value(void) { return caller(); }'

# Two definitions of a constant must agree.
edit first.c <<<'__asm__(".globl limit; limit = 1");'
cp first.o second.o
link=(cc main.o value.o first.o second.o)
prepares "$number"
edit first.c <<<'__asm__(".globl limit; limit = 2");'
fails_like_full_link

# A thin archive offers only what its index lists.
ar rcsT libthin.a first.o
link=(cc main.o value.o libthin.a)
prepares "$number"
edit first.c <<<'int unlisted(void) { return 7; }'
edit value.c <<<'int unlisted(void); int value(void) { return unlisted(); }'
fails_like_full_link
ar rcsT libthin.a first.o
patches 7
set_value 7

link=(cc -shared '-Wl,-z,defs' value.o)
out=libvalue.so
succeeds relink
edit value.c <<<'int nowhere(void); int value(void) { return nowhere(); }'
fails_like_full_link
