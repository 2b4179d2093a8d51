# Imports that need a version, a copy or a canonical address that the output did not have.
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
compile_value_printer -g -fno-PIE
set_value 1
link=(cc -no-pie "${usual_flags[@]}" main.o value.o)
prepares 1
edit value.c -fno-PIC <<<'int gettid(void), getpid(void); int value(void) { return 2 * (gettid() == getpid()); }'
patches 2
has 'GLIBC_2\.30' readelf -V exe
edit value.c -fno-PIC <<<'extern int opterr; int value(void) { return opterr + 2; }'
patches 3
edit value.c -fno-PIC <<<'void *dlsym(void *, const char *); long a64l(); int value(void) { return 4 * (dlsym(0, "a64l") == a64l); }'
patches 4
