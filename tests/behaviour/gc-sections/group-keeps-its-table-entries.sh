# Nothing refers to a profiler's record, or to a note. Each lives because its group's code or data does.
for name in live dead; do
    cat <<EOF
.section .data.$name,"awG",%progbits,$name,comdat
.globl $name
.balign 4
$name: .long 42
.section records,"aG",%progbits,$name,comdat
.asciz "record of the $name one"
.section .note.about,"aG",%note,$name,comdat
.balign 4
.long 8, 0, 1
.asciz "of $name"
EOF
done | compile parts.s
compile value.c -fPIE <<<'extern int live; int value(void) { return live; }'
compile_value_printer
link_c exe main.o value.o parts.o -Wl,--gc-sections,-z,start-stop-gc
prints 42 ./exe
has 'the live one' readelf -p records exe
has 'of live' readelf -p .note.about exe
lacks dead readelf -p records -p .note.about exe
