# lld's options that change how LLVM optimises.
veld_only
only_on x86_64
# shellcheck source=../../lto-lib.sh
. "$ROOT/tests/lto-lib.sh"
use_compiler clang

ir virtual.cc -fwhole-program-vtables -fno-rtti <<'END'
struct Shape { virtual int sides() { return 4; } };
Shape shape, *volatile any = &shape;
int main() { return any->sides() - 4; }
END
link_ir exe virtual.o
has 'call +\*' objdump --disassemble=main exe
link_ir exe virtual.o -Wl,--lto-whole-program-visibility,--no-lto-whole-program-visibility
has 'call +\*' objdump --disassemble=main exe
link_ir exe virtual.o -Wl,--lto-whole-program-visibility
lacks 'call +\*' objdump --disassemble=main exe
run ./exe

link_ir counted.so -shared virtual.o -Wl,--lto-cs-profile-generate
has __llvm_prf_cnts readelf -S counted.so

printf 'main:900:900\n 0: 900\n' >samples
ir_value_printer -fprofile-sample-use=samples -gline-tables-only
ir value.c <<<'int value(void) { return 42; }'
remarks=--opt-remarks-filename=remarks,--opt-remarks-passes=inline,--opt-remarks-with-hotness
link_ir exe main.o value.o "-Wl,$remarks"
has '^Hotness:' cat remarks
link_ir exe main.o value.o "-Wl,$remarks,--opt-remarks-hotness-threshold=1000000"
lacks '^Hotness:' cat remarks
