# Loads through the GOT and near addresses get cheaper forms, however their halves are arranged.
# tags: freestanding
only_on aarch64
veld_only
bare_compile_reporter
bare_compile value.s <<'END'
.globl value, number
value:
    adrp x1, :got:number
    adrp x2, number
    add x2, x2, :lo12:number
    ldr x3, [x1, :got_lo12:number]
    ldr w0, [x2]
    ldr w3, [x3]
    add w0, w0, w3
    ret
.data
number: .word 21
END
link_direct exe report.o value.o
prints 42 ./exe
has $'\tadr\tx2' disassemble exe
lacks ' \.got ' readelf -S exe
link_direct exe report.o value.o --no-relax
prints 42 ./exe
lacks $'\tadr\t' disassemble exe
has ' \.got ' readelf -S exe

# A load into a vector register has no cheaper form.
sed 's/ldr x3, \(.*\)/ldr d3, \1; fmov x3, d3/' value.s | bare_compile vector.s
link_direct exe report.o vector.o
prints 42 ./exe
