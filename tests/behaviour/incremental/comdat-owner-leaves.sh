# The object whose copy of a group was chosen stops having it, while another still uses the group.
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
echo $'\n\ninline int next() { static int calls = 10; return calls++; }' >next.h
compile_value_printer -g
edit first.cc -include next.h <<<'int first() { return next(); }'
edit second.cc -include next.h <<<'int first(); extern "C" int value() { int n = first(); return n + next(); }'
link=(cc "${usual_flags[@]}" main.o first.o second.o)
prepares 21
edit first.cc <<<'int filler[8] = {1, 1, 1, 1}; int first() { __asm__(".fill 40, 1, 0x90"); return *filler; }'
patches 11
has ':3$' addr2line -e exe "$(address_of exe _Z4nextv)"
edit first.cc -include next.h <<<'int first() { next(); return next(); }'
patches 23

# The function itself changes, in both objects.
echo 'inline int next() { static int calls = 100; calls += 2; return calls; }' >next.h
recompile first.cc first.o -g -fPIC -include next.h
recompile second.cc second.o -g -fPIC -include next.h
patches 210
