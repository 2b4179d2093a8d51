# Load addresses on each side of every limit that the formats have.
veld_only
only_on x86_64 i386
needs ld.bfd
compile first.s <<'EOF'
.globl _start
.byte 1, 2, 3
_start: .fill 37, 1, 0x41
.data
.long _start - ., table - .
.fill 13, 1, 0x42
.bss
.zero 100
EOF
compile second.s <<'EOF'
.data
.balign 32
.byte 7
.section .table, "a"
.globl table
table: .fill 21, 1, 0x43
EOF

# compare FORMAT ARG...
compare() {
    ld.bfd -m "$TARGET_EMULATION" --no-warn-rwx-segments --oformat "$@" first.o second.o -o out
    mv out theirs
    ld --oformat "$@" first.o second.o -o out
    same_bytes theirs out
}

while read -r text data table formats; do
    cat >script <<EOF
ENTRY(_start)
SECTIONS {
    .text $text : { *(.text) . += 5; SHORT(0x1234) } =0xa1b2c3
    .data $text + 0x1000 : AT($data) { *(.data) }
    .bss : { *(.bss) }
    .table $text + 0x2000 : AT($table) { *(.table) }
}
EOF
    for format in $formats; do compare "$format" -T script; done
done <<'EOF'
0 0x40 0x100 binary ihex srec
0x100 0 0xffeb binary ihex srec
0xfff0 0x2fff8 0x123456 binary ihex srec
0xffff0 0xffff00 0x100 binary ihex srec
0x80000000 0x8001fffe 0x80000100 binary ihex srec
0x80000000 0x100 0xffffff00 ihex srec
EOF

compare binary
compare binary -Ttext=0x7c00 --build-id
compare binary -N
compare srec -N
