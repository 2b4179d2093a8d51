# The pieces of .init make one function, so the padding that a patch puts between them must do nothing.
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
compile_value_printer -g
edit value.c <<<'static int n; void bump(void) { n++; } int value(void) { return n; }'
call=call
if on_target aarch64; then call=bl; fi
set_calls() { compile calls.s <<<".section .init, \"ax\"; .balign 32; .rept $1; $call bump; .endr"; }
set_calls 1
link=(cc main.o value.o calls.o)
prepares 1
set_calls 3
patches 3
