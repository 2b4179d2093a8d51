veld_only
native_only
# shellcheck source=../../lto-lib.sh
. "$ROOT/tests/lto-lib.sh"
# gcc reports `answer` as undefined, so the archive's is extracted before the real one turns up.
compile value.c -flto <<'END'
__asm__(".pushsection .data\n.globl answer\nanswer: .byte 42\n.popsection");
extern char answer;
int value(void) { return answer; }
END
archive libspare.a <<<'char answer = 7;'
compile_value_printer -flto
mkdir temporary
TMPDIR=$PWD/temporary link_c exe -flto main.o value.o libspare.a
prints 42 ./exe
silently ls temporary
TMPDIR=$PWD/temporary link_c exe -flto main.o value.o libspare.a -Wl,-plugin-save-temps
has 'ltrans.*\.o$' ls temporary
