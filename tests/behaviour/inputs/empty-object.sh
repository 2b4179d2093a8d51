compile_hello
compile empty.s </dev/null
strip -o stripped.o empty.o
link_c exe empty.o hello.o stripped.o
prints hello ./exe
