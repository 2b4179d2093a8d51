# gdb finds loaded code through its JIT interface, even if veld itself is stripped, and forgets it on unloading.
veld_only
only_on x86_64
needs gdb
if is_sanitized; then does_not_apply "a sanitizer cannot be traced"; fi
compile main.c -g <<'END'
static int total = 40;
long inner(long given) {
    return total + given;
}
int main(void) { return inner(2) != 42; }
END
debug() { succeeds gdb -nx -batch -ex 'set debug-file-directory' -ex 'set breakpoint pending on' -ex 'break inner' -ex run "$@"; }
strip -o veld "$LINKER"
debug -ex backtrace -ex 'print total' -ex continue --args ./veld exec main.o
# shellcheck disable=SC2016 # That is gdb's name for a value.
says 'inner (given=2) at main.c:3' 'in main () at main.c:5' '$1 = 40' 'exited normally'
debug -ex 'break exit' -ex continue -ex 'info line inner' -ex continue --args "$BUILD/examples/jit_host" main.o inner 5
says 'inner (given=5) at main.c:3' 'exited normally'
same 2 "$(grep -c 'Function "inner" not defined' messages)"
lacks 'Cannot remove breakpoints' cat messages
