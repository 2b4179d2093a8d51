# tags: slow
native_only
needs gdb
compile library.c -g -fPIC -ffunction-sections <<'EOF'
void unused(void) {}
static int inner(int depth) {
    __builtin_trap();
}
int value(void) { return inner(7) + 1; }
EOF
link_c libvalue.so -shared library.o -Wl,--gc-sections
compile_value_printer -g
link_c exe main.o libvalue.so
succeeds run gdb -nx -batch -ex run -ex backtrace -ex 'info sharedlibrary' ./exe
has '^#0 .*inner \(depth=7\) at library.c:3' cat messages
has '^#1 .* in value \(\) at library.c:5' cat messages
has '^#2 .* in main \(\) at main.c:2' cat messages
has 'Yes .*libvalue.so' cat messages
