# A section takes the load region of the one before it in its region, whatever unloaded orphans there are.
not_on "s390x m68k" "its assembler pads sections"
not_with lld "places orphans its own way"
compile parts.s <<'EOF'
.globl _start
_start: .byte 0
.data
.byte 1
.section .unloaded,""
.byte 2
.section .zeros,"aw",%nobits
.zero 4
EOF
cat >firmware.ld <<'EOF'
MEMORY { rom (rx) : o = 0x8000, l = 64K  ram (w) : o = 0x200000, l = 64K }
SECTIONS {
  .text : { *(.text) } >rom
  .data : { *(.data) } >ram AT>rom
  .bss : { *(.bss) } >ram
  /DISCARD/ : { *(.note* .ARM.* .riscv.*) }
}
EOF
link_direct exe -T firmware.ld parts.o
has '\.zeros +0+4 +0+200001 +0+80[0-9a-f]{2} ' objdump -h exe
