# New code takes the addresses of old code, and types change. Tools must see only what is there now.
# tags: slow
needs gdb llvm-dwarfdump-22
only_on x86_64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
compile_value_printer -g
edit leaf.c <<<$'int leaf(int n)\n{\n    return n + 1;\n}'
edit value.c <<'EOF'
struct point { int x; } origin = {1};
int leaf(int);
int removed(void) { __asm__(".fill 200, 1, 0x90"); return leaf(origin.x); }
int value(void) { return removed(); }
EOF
link=(cc "${usual_flags[@]}" main.o value.o leaf.o)
prepares 2
edit added.c <<<$'int leaf(int);\n\nint added(int depth) { return leaf(depth); }'
edit value.c <<'EOF'
struct point { long y, x; } origin = {5, 6};
int added(int);



int value(void) { return added(origin.x); }
EOF
link+=(added.o)
patches 7

gdb -batch -nx -ex 'break leaf' -ex run -ex backtrace -ex 'print origin' -ex 'whatis ((struct point *)0)->x' \
    -ex 'info address removed' -ex 'info line value' ./exe >session 2>&1
for line in '#0 +leaf \(n=6\) at leaf\.c:3' '#1 .* added \(depth=6\) at added\.c:3' '#2 .* value \(\) at value\.c:6' \
    '#3 .* main \(\) at main\.c:2' '\{y = 5, x = 6\}' 'type = long' 'No symbol "removed"' 'Line 6 of "value\.c"'; do
    has "$line" cat session
done
lacks 'Dwarf Error|DWARF|corrupt' cat session
has '^No errors' llvm-dwarfdump-22 --verify exe
for place in added:added.c:3 value:value.c:6 leaf:leaf.c:2 main:main.c:2; do
    has "^${place%%:*} at .*/${place#*:}\$" addr2line -fp -e exe "$(address_of exe "${place%%:*}")"
done
