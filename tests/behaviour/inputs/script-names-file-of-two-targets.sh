only_on x86_64
veld_only
mkdir native
compile value.c -m32 <<<'int value(void) { return 32; }'
compile native/value.c <<<'int value(void) { return 64; }'
compile_value_printer
echo 'INPUT(value.o)' >script
ld() { "$LINKER" "$@"; }
ld -r -o joined.o -Lnative script main.o
link_c exe joined.o
prints 64 ./exe
fails ld -r -o joined.o main.o value.o
says 'value.o is incompatible with elf_x86_64: it is for elf_i386'
