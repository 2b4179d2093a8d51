# The whole of a later group goes, with whatever it refers to.
# tags: threaded
group() {
    cat <<EOF
.section .data.number,"awG",%progbits,number,comdat
.globl number
.balign 4
number: .long $1
.section .data.companion,"awG",%progbits,number,comdat
.balign 8
companion_$1: .dc.a $2
EOF
}
group 1 0 | compile first.s
group 2 nowhere | compile second.s
compile value.c -fPIE <<<'extern int number; int value(void) { return number; }'
compile_value_printer
link_c exe main.o value.o first.o second.o
prints 1 ./exe
has companion_1 nm exe
lacks companion_2 nm exe
