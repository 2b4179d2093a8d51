compile_start
compile parts.s <<'EOF'
.section .one,"a"
.zero 0x30
.section .two,"a"
.zero 0x10
.data
.long __load_start_two, __load_stop_two
EOF
cat >overlay.ld <<'EOF'
SECTIONS {
  .text 0x1000 : { *(.text) }
  OVERLAY 0x8000 : AT(0x20000) { .one { *(.one) } .two { *(.two) } }
  after = .;
  .data 0x40000 : AT(0x40000) { *(.data) }
}
EOF
link_direct exe -T overlay.ld start.o parts.o
holds "$(section_field exe .one address) == 0x8000 && $(section_field exe .two address) == 0x8000"
holds "$(address_of exe __load_start_two) == 0x20030 && $(address_of exe __load_stop_two) == 0x20040"
holds "$(address_of exe after) == 0x8030"
