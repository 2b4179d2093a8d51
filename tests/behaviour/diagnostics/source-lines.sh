# References from code and from variables are traced to their lines, in every form of debug information.
veld_only
not_on ppc64 "reports name a function's descriptor, not its code"
mkdir 'my src'
cat >'my src/part.h' <<'END'
void in_header(void);
static inline void helper(void)
{
    in_header();
}
END
cat >'my src/main.c' <<'END'
#include "part.h"
extern int in_code(void), in_data, in_tls;
extern int *pointers[];
int *pointers[] = {0, &in_data};
__thread int *per_thread = &in_tls;
void _start(void)
{
    helper();
    in_code();
}
END

check() {
    fails ld main.o "$@"
    says "referenced by main.c:9 ($PWD/my src/main.c:9)" "referenced by part.h:4 ($PWD/my src/part.h:4)"
    has '^>>> {15}main\.o:\(_start\)$' cat messages
}

check_variables() {
    says "referenced by main.c:4 ($PWD/my src/main.c:4)" 'main.o:(pointers)' 'main.o:(per_thread)'
    # For AArch64 and RISC-V, compilers give a thread-local variable no location.
    if ! on_target aarch64 riscv64 riscv32; then says 'referenced by main.c:5 ('; fi
}

for flags in -gdwarf-2 -gdwarf-4 -gdwarf-5 '-g -gz -ffunction-sections -fdata-sections'; do
    # shellcheck disable=SC2086 # Several flags.
    recompile 'my src/main.c' main.o $flags
    check
    check_variables
done
check --strip-all
check_variables

recompile 'my src/main.c' main.o -g -gsplit-dwarf
check

# One object with two units.
compile first.c -g <<<'int first(void) { return 1; }'
recompile 'my src/main.c' second.o -g
ld -r first.o second.o -o main.o
check
check_variables

recompile 'my src/main.c' main.o
fails ld main.o
has '^>>> referenced by main\.o:\(_start\)$' cat messages
