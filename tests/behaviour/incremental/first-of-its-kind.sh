# The first thread-local and the first exception handler need sections and segments that the output lacked.
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
compile_value_printer -g
set_value 1
link=(cxx "${usual_flags[@]}" '-Wl,--no-as-needed' main.o value.o)
prepares 1
edit value.c <<<'_Thread_local int set = 2, zero; int value(void) { return set + zero; }'
patches 2
edit value.cc <<<'extern "C" int value() { try { throw 3; } catch (int n) { return n; } }'
patches 3
edit value.c <<<'_Thread_local _Alignas(256) int set = 4; int value(void) { int *volatile at = &set; return *at + (long)at % 256; }'
relinks 4
edit value.c <<<'_Alignas(16384) int set = 5; int value(void) { int *volatile at = &set; return *at + (long)at % 4096; }'
relinks 5
edit value.c <<<'__attribute__((section("novel"))) int value(void) { return 6; }'
relinks 6

# A nested function needs an executable stack.
cc -c -g -w -o value.o -xc - <<<'int value(void) { int n = 7; int get(void) { return n; } int (*volatile call)(void) = get; return call(); }'
relinks 7
