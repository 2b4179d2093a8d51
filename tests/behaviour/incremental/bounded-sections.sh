# Between __start_ and __stop_ symbols a program finds what it would after a full link, no more and no less.
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
compile_value_printer -g
edit value.c <<'EOF'
extern char __start_table[] __attribute__((weak)), __stop_table[] __attribute__((weak));
int value(void) { return __stop_table - __start_table; }
EOF
entries() { edit entries.c <<<"__attribute__((section(\"table\"))) char entries[$1] = {1};"; }

# The first such section defines the symbols, which alone keep it.
edit entries.c <<<''
link=(cc "${usual_flags[@]}" main.o value.o entries.o)
prepares 0
entries 3
relinks 3

# An untouched entry becomes garbage.
edit user.c <<<'extern char entries[]; __attribute__((constructor)) void use(void) { entries[0]++; }'
link+=(user.o '-Wl,-z,start-stop-gc')
prepares 3
edit user.c <<<''
falls_back start-stop-gc 0

# A merged string is replaced.
word() { compile entries.s <<<".section table, \"aMS\", @progbits, 1; .string \"$1\""; }
word one
link=(cc main.o value.o entries.o)
prepares 4
word three
falls_back merged 6

# Only a library refers to the symbols.
link_c libvalue.so -shared value.o
entries 2
edit fixed.c <<<'__attribute__((retain, used, section("table"))) static char fixed = 1;'
link=(cc "${usual_flags[@]}" main.o entries.o fixed.o -L. -lvalue)
prepares 3
entries 5
patches 6

# The bounds of a list that the output lacks do not follow the section that they happen to touch.
edit value.c <<'EOF'
extern char __preinit_array_start[], __preinit_array_end[], __rela_iplt_start[], __rela_iplt_end[];
int value(void) { return __preinit_array_end - __preinit_array_start + __rela_iplt_end - __rela_iplt_start; }
EOF
edit entries.c <<<''
link=(cc -no-pie main.o value.o entries.o)
prepares 0
edit entries.c <<<'__thread int zeros[9], one = 1; int puts(const char *); void greet(void) { puts(""); }'
patches 0
