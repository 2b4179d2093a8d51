# Section types and alignment rules that few scripts use.
not_with lld "lacks several of these"
compile parts.s <<'EOF'
.globl _start
_start: .zero 5
.section .settings,"aw"
.long 1
.section .described,"a"
.long 2
.data
.byte 1
.section .aligned,"aw"
.balign 16
.byte 1
EOF
cat >script.ld <<'EOF'
MEMORY { rom (rx) : o = 0x8000, l = 4K  ram (w) : o = 0x20000, l = 4K }
SECTIONS {
  .text : { *(.text) inside = 1; } >rom
  .settings (READONLY) : { *(.settings) } >rom
  .typed (TYPE = SHT_INIT_ARRAY) : { QUAD(0) } >rom
  .data : { *(.data) } >ram AT>rom
  .aligned : ALIGN_WITH_INPUT { *(.aligned) } >ram AT>rom
  .described 0 (INFO) : { *(.described) }
  load_distance = LOADADDR(.aligned) - LOADADDR(.data);
  /DISCARD/ : { *(.note* .ARM.* .riscv.*) }
}
EOF
link_direct exe -T script.ld parts.o
has '\.settings +PROGBITS .* 00 +A ' readelf -S exe
has '\.typed +INIT_ARRAY ' readelf -S exe
has '\.described +PROGBITS +0+ [0-9a-f]+ 0+4 00 +0 ' readelf -S exe
holds "$(address_of exe load_distance) == 16 && $(address_of exe inside) == 0x8001"

# An absolute symbol is then a mere number, so adding it leaves an address in its section.
echo 'LD_FEATURE("SANE_EXPR") step = 2; sum = step + ADDR(.text);' >>script.ld
link_direct exe -T script.ld parts.o
has '^0*8002 T sum$' nm exe
holds "$(address_of exe inside) == 0x8001"

if linker_is veld; then
    cat >text.ld <<<'SECTIONS { .text : { *(.text) } .words : { ASCIZ "two\twords" LINKER_VERSION } }'
    link_direct exe -T text.ld parts.o
    has 'two\^Iwords$' readelf -p .words exe
fi

# Nothing asks what these come to.
echo 'SECTIONS { /DISCARD/ : SUBALIGN(unknown) { *(.settings) } }' >discard.ld
link_direct exe -T discard.ld parts.o
