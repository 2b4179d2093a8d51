# The caller cannot tell a link that forked from one that did not.
# tags: threaded
veld_only
compile_hello
link_c forked hello.o -Wl,--threads=2
prints hello ./forked
link_c unforked hello.o -Wl,--threads=2,--no-fork
same_bytes forked unforked

compile_value_printer
fails cc -o exe main.o -Wl,--threads=2
says 'undefined symbol' value
absent exe

# The child's text reaches a pipe, once.
compile_start
ld -v -o exe start.o --threads=2 | cat >banner
same 1 "$(grep -c GNU banner)"

# With no standard descriptors, a warning must not be taken for the child's status.
ld -o closed start.o --threads=2 -z no-such-keyword <&- >&- 2>&-
assert_linker closed
