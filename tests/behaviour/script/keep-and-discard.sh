compile_start
compile parts.s <<'EOF'
.section .kept,"a"
kept: .byte 0
.section .kept_later,"a"
kept_later: .byte 0
.section .unused,"a"
unused: .byte 0
.section .junk,"a"
junk: .byte 0
EOF
cat >keep.ld <<'EOF'
SECTIONS {
  .text : { *(.text) }
  .out : { *(.kept_later) KEEP(*(.kept*)) *(.unused) }
  /DISCARD/ : { *(.junk) }
}
EOF
link_direct exe -T keep.ld start.o parts.o
has unused nm exe
lacks junk nm exe
link_direct exe -T keep.ld start.o parts.o --gc-sections -e _start
lacks unused nm exe
holds "$(address_of exe kept_later) + 1 == $(address_of exe kept)"

compile user.s <<<'.data; .long target; .section .junk,"a"; .globl target; target: .byte 0'
fails ld -o exe -T keep.ld start.o user.o
says discarded
