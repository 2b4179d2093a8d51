# 16- and 8-bit fields keep their addends, and wrap within a segment as code in a ROM needs.
only_on i386
compile boot.s <<'EOF'
.code16
.globl _start
_start: mov $far+0x9000, %ax
        mov $small-1, %bl
        call far
        .byte 0xeb, near-.-1
EOF
compile near.s <<<'.globl near; near: ret'
text_of() { objcopy -O binary -j .text "$1" text && od -An -tx1 -N10 text | xargs; }
link_direct low boot.o near.o -Ttext=0x7c00 --defsym far=0x1234 --defsym small=0x81
same 'b8 34 a2 b3 80 e8 2c 96 eb 00' "$(text_of low)"

not_with lld "does not wrap"
link_direct rom boot.o near.o -Ttext=0xffff0000 --defsym far=0xfffff000 --defsym small=1
same 'b8 00 80 b3 00 e8 f8 ef eb 00' "$(text_of rom)"

fails ld -o out boot.o near.o -Ttext=0x7c00 --defsym far=0x30000 --defsym small=0x101
says R_386_16 R_386_8 R_386_PC16
fails ld -o out boot.o -Ttext=0 --defsym far=0 --defsym small=1 --defsym near=138
says R_386_PC8
