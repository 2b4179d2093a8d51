# An edit needs code of an untouched object that garbage collection had dropped, with its imports and strings.
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
compile_value_printer -g
edit rest.c -ffunction-sections -fdata-sections -fno-builtin <<'EOF'
int puts(const char *), missing(void);
static int table[] = {40, 2};
static int helper(void) { puts("back"); return table[0]; }
int dropped(void) { return helper() + table[1]; }
int broken(void) { return missing(); }
int kept(void) { return 1; }
EOF
use() { edit value.c <<<"int kept(), dropped(), broken(); int value(void) { return $1; }"; }
link=(cc "${usual_flags[@]}" main.o value.o rest.o)
use 'kept()'
prepares 1
lacks ' dropped$' nm exe
use 'dropped()'
patches $'back\n42'
has 'rest\.c:4' addr2line -e exe "$(address_of exe dropped)"
use 'broken()'
fails_like_full_link
says missing

# A function that has become garbage may refer to one that is gone.
edit extra.c <<<'int missing(void) { return 7; }'
link+=(extra.o)
relinks 7
use 'kept()'
edit extra.c <<<''
relinks 1
