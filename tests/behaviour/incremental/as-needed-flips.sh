only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
compile_value_printer -g
shared libextra.so <<<'int puts(const char *); __attribute__((constructor)) static void greet(void) { puts("loaded"); } int extra(void) { return 2; }'
set_value 1
link=(cc "${usual_flags[@]}" main.o value.o '-Wl,--as-needed' -L. -lextra)
prepares 1
edit value.c <<<'int extra(void); int value(void) { return extra(); }'
relinks $'loaded\n2'
same libextra.so "$(needed_libraries exe)"
set_value 3
relinks 3
same '' "$(needed_libraries exe)"
