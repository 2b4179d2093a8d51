# Each erratum's sequence is broken up only when asked, and never in data. The program still runs.
# tags: freestanding
only_on aarch64
bare_compile_reporter
bare_compile value.s <<'END'
.text
.balign 4096
.globl value
value: b 1f
.org 0xff8
1:  adrp x1, number
    str xzr, [sp, -8]
    ldr x0, [x1, :lo12:number]
    b 2f
.org 0x1ffc
2:  adrp x1, number
    ldr x2, [sp]
    mov x3, 3
    ldr x4, [x1, :lo12:number]
    ldr x5, [sp]
    madd x0, x4, x3, x0
    ret
.org 0x2ff8
constants: .word 0x90000001, 0xf90003ff, 0xf9400020, 0x9b030080
.data
.balign 8
.quad 0
number: .quad 11
END
moved() { disassemble --disassemble-symbols=value "$1" | grep -c $'\tb\t.*veneer' || true; }
veld_only
link_direct plain report.o value.o
link_direct pages report.o value.o --fix-cortex-a53-843419
link_direct products report.o value.o --fix-cortex-a53-835769
echo 'SECTIONS { .text 0x400000 : { *(.text*) } .data 0x500000 : { *(.data*) } }' >script.ld
link_direct both report.o value.o --fix-cortex-a53-843419 --fix-cortex-a53-835769 -T script.ld
same '0 2 1 3' "$(moved plain) $(moved pages) $(moved products) $(moved both)"
for program in plain pages products both; do prints 44 "./$program"; done
same 4 "$(disassemble --disassemble-symbols=constants both | grep -cE '0x(90000001|f90003ff|f9400020|9b030080)')"
link_direct undone report.o value.o --fix-cortex-a53-843419 --fix-cortex-a53-835769 --no-fix-cortex-a53-843419 --no-fix-cortex-a53-835769
same_bytes plain undone
