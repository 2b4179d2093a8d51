# Untouched inputs are not opened, and little is written.
needs strace
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
compile_value_printer -g
edit large.c <<<'__attribute__((retain)) const char large[4 << 20] = {[0 ... (4 << 20) - 1] = 1};'
set_value 1
# An input that is about as new as the state may be read again, since its time stamp cannot be trusted.
touch -d '1 hour ago' main.o large.o
sleep 2
link=(cc "${usual_flags[@]}" main.o large.o value.o)
prepares 1
holds "$(stat -c %s exe.veld) < $(stat -c %s exe) / 2"
set_value 2
patches 2
holds "$(bytes_written) > 0 && $(bytes_written) < 100000"

set_value 3
traced() { ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -f -o trace -e trace=open,openat "${TARGET_TOOL_PREFIX}gcc" -B "$LINKER_DIR" "$@"; }
link[0]=traced
succeeds relink
noted "$PATCHED"
has 'value\.o' cat trace
lacks '(main|large|crti)\.o' cat trace
prints 3 ./exe
