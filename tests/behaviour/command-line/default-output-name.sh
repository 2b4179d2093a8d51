compile_start
ld start.o
assert_linker a.out
