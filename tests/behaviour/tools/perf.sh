# tags: slow
only_on x86_64
needs perf
record() { perf record -q --no-buildid --no-buildid-cache --no-bpf-event -e cpu-clock:u -o perf.data "$@"; }
record true >/dev/null 2>&1 || does_not_apply "this system does not allow profiling"
shared libspin.so <<<'void spin_in_library(void) { for (volatile int i = 0; i < 30000000; i++); }'
compile main.c -fPIE <<'EOF'
void spin_in_library(void);
static void spin_in_program(void) { for (volatile int i = 0; i < 30000000; i++); }
int main(void) { spin_in_program(); spin_in_library(); }
EOF
link_c exe main.o libspin.so -Wl,-rpath,"$PWD"
record ./exe
succeeds perf report --stdio -i perf.data
says spin_in_program spin_in_library
