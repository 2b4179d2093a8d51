# A copy would diverge from the original, which the library goes on using.
not_on "ppc64le ppc64 loongarch64" "its code reaches imported data through a table, and needs no copies"
shared libdata.so <<<'__attribute__((visibility("protected"))) int guarded = 41; void bump(void) { guarded++; }'
compile value.c -fPIC <<<'extern int guarded; void bump(void); int value(void) { bump(); return guarded; }'
compile_value_printer
link_c exe -no-pie main.o value.o libdata.so
prints 42 ./exe
recompile value.c direct.o -fno-PIE
fails cc -o exe -no-pie main.o direct.o libdata.so
says guarded
