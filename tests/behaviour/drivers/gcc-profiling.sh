# The start-up code of gprof finds the program's code through linker-defined symbols.
only_on x86_64
compile_hello -pg --coverage
link_c exe hello.o -pg --coverage
prints hello ./exe
[[ -s gmon.out && -s hello.gcda ]] || fail "the program wrote no profile"
