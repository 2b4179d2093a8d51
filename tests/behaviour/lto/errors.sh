# A failure names its cause, and leaves no output.
veld_only
# shellcheck source=../../lto-lib.sh
. "$ROOT/tests/lto-lib.sh"

check() {
    ir_value_printer
    ir value.c <<<'int value(void) { return 42; }'
    cp value.o twin.o
    mkdir temporary
    export TMPDIR=$PWD/temporary
    fails driver -o exe main.o value.o twin.o
    says 'duplicate symbol: value' value.o twin.o
    fails driver -o exe main.o
    says 'undefined symbol: value'
    same '' "$(ls temporary)"
    ir bad.c <<<'int value(void) { __asm__("no_such_instruction"); return 0; }'
    fails driver -o exe main.o bad.o
    says no_such_instruction 'could not generate code'
    absent exe
    # LLVM's plugin forgets the object that it was writing.
    [[ $compiler != gcc ]] || same '' "$(ls temporary)"
    head -c 600 value.o >cut.o
    fails driver -o exe main.o cut.o
    says cut.o
}
with_each_compiler check
