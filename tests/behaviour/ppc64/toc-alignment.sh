# The fields of an aligned object may share one high half, wherever the object lies from the TOC pointer.
# tags: freestanding
only_on ppc64le ppc64
not_with lld 'aligns the TOC to 8 bytes'
bare_compile_reporter
# Every object's last field holds its number. One of them lies where the high half changes.
for ((at = 0; at < 512 * 256; at += 256)); do
    echo "addis 9, 2, (.Lall + $at)@toc@ha; ld 9, (.Lall + $at + 248)@toc@l(9); add 3, 3, 9"
done >sum.inc
bare_compile value.c <<'END'
__asm__(".data; .balign 256; .Lall: .set .Ln, 0; .rept 512; .zero 248; .quad .Ln; .set .Ln, .Ln + 1; .endr; .text");
int value(void) {
    register long sum __asm__("r3") = 0;
    __asm__(".include \"sum.inc\"" : "+r"(sum) : : "r9");
    return sum == 511 * 512 / 2 ? 42 : 0;
}
END
for start in '' 0x10100008; do
    echo "SECTIONS { . = 0x10000000; .text : { *(.text*) } . = 0x10100008; .got $start : { *(.got .toc) } .data : { *(.data* .opd) } }" >toc.ld
    link_direct exe -T toc.ld report.o value.o
    prints 42 ./exe
done
link_direct exe report.o value.o
prints 42 ./exe
