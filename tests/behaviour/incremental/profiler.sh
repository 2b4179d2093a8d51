# A new function takes the place of an old one, and samples must be put down to the new one.
# tags: slow
only_on x86_64
needs perf
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
record() { perf record -q --no-buildid --no-buildid-cache --no-bpf-event -e cpu-clock:u -o perf.data "$@"; }
record true >/dev/null 2>&1 || does_not_apply "this system does not allow profiling"
spin_in() { edit value.c <<<"static void $1(void) { for (volatile int i = 0; i < 30000000; i++); } int value(void) { $1(); return 1; }"; }
compile_value_printer -g
link=(cc "${usual_flags[@]}" main.o value.o)
spin_in old_function
prepares 1
spin_in new_function
patches 1
record ./exe
has new_function perf report --stdio -i perf.data
lacks old_function perf report --stdio -i perf.data
