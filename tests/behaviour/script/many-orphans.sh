# Each name gets an output section, more of them than a section index of 16 bits can count.
veld_only
seq 70000 | awk '{ printf ".section s%d,\"a\"\n.byte %d\n", $1, $1 % 256 } END { print ".globl last; last: .byte 42" }' |
    compile many.s
compile value.c -fPIE <<<'extern const char last; int value(void) { return last; }'
compile_value_printer
link_c exe main.o value.o many.o
prints 42 ./exe

# Whoever links against a library reads its symbols' section indices, to learn what is writable.
fails ld -shared -o lib.so many.o
says 'too many output sections' last
echo '{ local: *; };' >map
link_direct lib.so -shared many.o --version-script=map
