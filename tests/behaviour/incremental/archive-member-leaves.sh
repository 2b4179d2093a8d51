# A member that is no longer needed takes its constructor, and those of the members that only it needed, with it.
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
compile_value_printer -g
for name in outer inner; do
    edit "$name.c" <<EOF
int puts(const char *), inner(void);
__attribute__((constructor)) static void greet(void) { puts("$name"); }
int $name(void) { return $([[ $name == outer ]] && echo 'inner() +') 1; }
EOF
done
ar rcs libparts.a outer.o inner.o
use() { edit value.c <<<"int outer(void), inner(void); int value(void) { return $1; }"; }
link=(cc "${usual_flags[@]}" main.o value.o -Lfirst -L. -lparts)
use 'outer()'
prepares $'outer\ninner\n2'
use 0
relinks 0
use 'inner()'
patches $'inner\n1'

# An object now defines what the member did.
edit value.c <<<'int inner(void) { return 5; } int value(void) { return inner(); }'
relinks 5

# Another archive of that name appears earlier in the search path.
use 'inner()'
patches $'inner\n1'
mkdir first
archive first/libparts.a <<<'int inner(void) { return 8; }'
relinks 8
