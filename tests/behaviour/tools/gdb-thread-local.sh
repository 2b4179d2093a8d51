native_only
needs gdb
compile main.c -g -fPIE <<'EOF'
__thread int before = 1, counter = 41;
int main(void) { counter++; __builtin_trap(); }
EOF
link_c exe main.o
has '= 42$' gdb -nx -batch -ex run -ex 'print counter' ./exe
