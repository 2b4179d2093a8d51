# Many inputs compete for the same weak symbols, groups, commons and strings.
# tags: threaded
not_with bfd "has no threads"
cat >rival.s <<'EOF'
.data
.balign 4
.weak weak
weak: .long NUMBER
.comm common, NUMBER * 4, 4
.section .data.grouped,"awG",%progbits,grouped,comdat
.globl grouped
.balign 4
grouped: .long NUMBER
.section .rodata.str1.1,"aMS",%progbits,1
.asciz "in all of them"
EOF
for number in {10..41}; do
    recompile rival.s "rival$number.o" "-Wa,--defsym,NUMBER=$number"
done
for number in {10..19}; do archive "lib$number.a" <<<"int archived = $number;"; done
compile value.c -fPIE <<<'extern int weak, grouped, archived; int value(void) { return weak * 10000 + grouped * 100 + archived; }'
compile_value_printer
link_c expected main.o value.o rival??.o lib??.a -Wl,--threads=1
prints 101010 ./expected
for threads in 2 3 16 16; do
    link_c exe main.o value.o rival??.o lib??.a "-Wl,--threads=$threads"
    same_bytes expected exe
done
