compile_start
compile constant.s <<<'.section .item,"a"; item: .byte 0'
compile variable.s <<<'.section .item,"aw"; .byte 0'
cat >choose.ld <<'EOF'
SECTIONS {
  .text : { *(.text) }
  .item 0x10000 : ONLY_IF_RO { read_only = .; *(.item) }
  .item 0x20000 : ONLY_IF_RW { writable = .; *(.item) }
}
EOF
link_direct exe -T choose.ld start.o constant.o
holds "$(address_of exe item) == 0x10000 && $(address_of exe read_only) == 0x10000"
lacks writable nm exe
link_direct exe -T choose.ld start.o constant.o variable.o
holds "$(address_of exe item) == 0x20000 && $(section_field exe .item size) == 2"
lacks read_only nm exe
