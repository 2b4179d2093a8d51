# The usual way to embed a file.
printf 'embedded\0' >text.bin
link_direct text.o -r -z noexecstack -b binary text.bin
compile main.c -fPIE <<<'int puts(const char *); extern char _binary_text_bin_start[]; int main(void) { puts(_binary_text_bin_start); }'
has '0009 A _binary_text_bin_size' nm text.o
link_c exe main.o text.o
prints embedded ./exe
