only_on x86_64
compile value.c -fPIC -O2 <<<'__thread int global = 38; static __thread int a, b; int value(void) { return ++global + ++a + ++b + 1; }'
compile_value_printer
link_c exe -pie main.o value.o
prints 42 ./exe
lacks 'DTPMOD|TPOFF' readelf -r exe
lacks call objdump --disassemble=value exe
