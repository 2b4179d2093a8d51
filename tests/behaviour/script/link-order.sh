# SHF_LINK_ORDER sections take the order of the sections that they describe.
compile_start
compile parts.s <<'EOF'
.section .code.a,"ax"
a: .byte 0
.section .code.b,"ax"
b: .byte 0
.section .index,"ao",%progbits,a
index_a: .byte 1
.section .index,"ao",%progbits,b
index_b: .byte 2
EOF
cat >order.ld <<'EOF'
SECTIONS {
  .text : { *(.code.b) *(.code.a) *(.text) }
  .index : { *(.index) }
}
EOF
link_direct exe -T order.ld start.o parts.o
holds "$(address_of exe index_b) + 1 == $(address_of exe index_a)"
has ' \.index .* AL +1 ' readelf -S exe
