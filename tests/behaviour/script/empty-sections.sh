# An empty output section is dropped, and moves the location counter only if it defines a symbol.
compile parts.s <<<'.text; .globl _start; _start: .long 0; .section .hollow,"a"; .globl label; label:'
cat >empty.ld <<'EOF'
SECTIONS {
  .text 0x1000 : { *(.text) }
  .hollow : { *(.hollow) }
  .ignored 0x2000 : { *(.nothing) }
  first = .;
  .obeyed 0x3000 : { inside = .; }
  second = .;
  .forced : { . = ALIGN(4); }
}
EOF
link_direct exe -T empty.ld parts.o
lacks 'hollow|ignored|obeyed' readelf -S exe
has forced readelf -S exe
holds "$(address_of exe label) == 0x1004 && $(address_of exe first) == 0x1004"
holds "$(address_of exe inside) == 0x3000 && $(address_of exe second) == 0x3000"
