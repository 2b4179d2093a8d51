# Data runs in RAM and is loaded from flash. NOLOAD sections add nothing to the image.
compile parts.s <<'EOF'
.text
.globl _start
_start: .zero 0x100
.data
.zero 0x20
.section .noinit,"aw"
.zero 0x400
.section .fast,"aw"
.zero 0x10
.bss
.zero 0x40
EOF
cat >firmware.ld <<'EOF'
MEMORY { flash (rx) : ORIGIN = 0x8000000, LENGTH = 1K  ram (rw) : ORIGIN = 0x20000000, LENGTH = 64K }
REGION_ALIAS("storage", flash);
SECTIONS {
  .text : { *(.text) }
  .data : { *(.data) } >ram AT>storage
  .noinit (NOLOAD) : { *(.noinit) } >ram
  .fast : { *(.fast) } >ram AT>storage
  .bss : { *(.bss) } >ram
  .stack : { . += 0x200; } >ram
  data_load = LOADADDR(.data);
  fast_load = LOADADDR(.fast);
  stack_top = ORIGIN(ram) + LENGTH(ram);
  /DISCARD/ : { *(.note*) }
}
EOF
link_direct exe -T firmware.ld parts.o
holds "$(address_of exe data_load) == 0x8000100 && $(address_of exe fast_load) == 0x8000120"
holds "$(address_of exe stack_top) == 0x20010000 && $(section_field exe .stack address) == 0x20000470"
has 'LOAD +0x[0-9a-f]+ 0x0*20000000 0x0*8000100 ' readelf -l exe
objcopy -O binary exe image
same $((0x130)) "$(stat -c %s image)"

succeeds ld -o exe -T firmware.ld parts.o --print-memory-usage
says 'Memory region         Used Size  Region Size  %age Used' \
    '           flash:         304 B         1 KB     29.69%' \
    '             ram:        1648 B        64 KB      2.51%'

sed -i 's/LENGTH = 1K/LENGTH = 0x110/' firmware.ld
fails ld -o small -T firmware.ld parts.o
says flash .data 'overflowed by 32 bytes'
absent small

# The map is how one finds out what took the room.
fails ld -o small -T firmware.ld parts.o -Map=map
absent small
has '^ \.fast +0x0*20000420 +0x10 parts\.o$' cat map
has '^ +0x0*8000000 +_start$' cat map
