compile_hello
link_c exe hello.o -Wl,-export-dynamic
has 'T main' nm -D exe
prints hello ./exe

# A long option that starts with `o` needs two dashes, so this names the output.
not_with lld "reads -omagic as an option"
compile_start
ld -omagic start.o
assert_linker magic
