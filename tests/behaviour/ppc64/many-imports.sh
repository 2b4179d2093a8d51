# ELFv1's loader expects longer lazy entries after the first 32,768. Each call here goes through its own.
only_on ppc64
numbers() { seq 66000; }
{
    echo '.section .opd, "aw"'
    numbers | awk '{ printf ".globl f%d; .type f%d, @function; f%d: .quad .Lreturn%d, .TOC.@tocbase, 0\n", $1, $1, $1, $1 % 3 }'
    echo '.text; .Lreturn0: li 3, 0; blr; .Lreturn1: li 3, 1; blr; .Lreturn2: li 3, 2; blr'
} | compile library.s
link_c libmany.so -shared library.o
{
    echo '.section .opd, "aw"; .globl value; .type value, @function; value: .quad .Lvalue, .TOC.@tocbase, 0'
    echo '.text; .Lvalue: mflr 0; std 0, 16(1); std 31, -8(1); stdu 1, -128(1); li 31, 0'
    numbers | awk '{ printf "bl f%d; nop; addi 3, 3, -%d; cntlzd 3, 3; srdi 3, 3, 6; add 31, 31, 3\n", $1, $1 % 3 }'
    echo 'mr 3, 31; addi 1, 1, 128; ld 31, -8(1); ld 0, 16(1); mtlr 0; blr'
} | compile caller.s
compile_value_printer
link_c exe main.o caller.o -L. -lmany -Wl,-z,lazy
prints 66000 ./exe
