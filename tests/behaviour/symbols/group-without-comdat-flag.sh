# Only COMDAT groups are unique by name.
for name in one two; do
    printf '.section .data.%s,"awG",%%progbits,signature\n.balign 4\n.globl %s\n%s: .long 21\n' $name $name $name |
        compile $name.s
done
compile value.c -fPIE <<<'extern int one, two; int value(void) { return one + two; }'
compile_value_printer
link_c exe main.o value.o one.o two.o
prints 42 ./exe
