# A kernel runs high and is loaded low, and its per-CPU data runs at zero in a segment of its own.
only_on x86_64
compile parts.s <<'EOF'
.text
.globl _start, ticks_64
_start: mov %gs:counter, %eax
.section .note.boot,"a",@note
.balign 4
.long 0, 0, 1
.data
ticks_64: .quad 1
.section .percpu,"aw"
.zero 8
counter: .long 2
.section .init.data,"aw"
.quad ticks
.bss
.zero 100
EOF
cat >kernel.ld <<'EOF'
OFFSET = 0xffffffff80000000;
ticks = ticks_64;
PHDRS { text PT_LOAD FLAGS(5); data PT_LOAD FLAGS(6); percpu PT_LOAD FLAGS(6); init PT_LOAD FLAGS(7); note PT_NOTE FLAGS(0); }
SECTIONS {
  . = OFFSET + 0x1000000;
  physical_start = ABSOLUTE(_start - OFFSET);
  .text : AT(ADDR(.text) - OFFSET) { *(.text) } :text = 0xcccc
  .notes : AT(ADDR(.notes) - OFFSET) { KEEP(*(.note.boot)) } :text :note
  . = ALIGN(0x1000);
  .data : AT(ADDR(.data) - OFFSET) { *(.data) } :data
  . = ALIGN(0x1000);
  percpu_load = .;
  .percpu 0 : AT(percpu_load - OFFSET) { *(.percpu) } :percpu
  . = percpu_load + SIZEOF(.percpu);
  . = ALIGN(0x1000);
  .init.data : AT(ADDR(.init.data) - OFFSET) { *(.init.data) } :init
  .bss : AT(ADDR(.bss) - OFFSET) { *(.bss) . = ALIGN(0x1000); }
  image_end = .;
  .comment 0 : { *(.comment) }
  .got : { *(.got) *(.got.plt) *(.igot.*) }
  .rela.dyn : { *(.rela.*) }
  .plt : { *(.plt) *(.iplt) }
  ASSERT(SIZEOF(.got) == 0 && SIZEOF(.rela.dyn) == 0, "a kernel needs no loader")
  /DISCARD/ : { *(.note.*) }
}
. = ASSERT(image_end - OFFSET < 0x2000000, "too large");
EOF
silently ld -o exe -T kernel.ld parts.o --orphan-handling=error -z max-page-size=0x200000 --no-warn-rwx-segments
assert_linker exe
holds "$(address_of exe counter) == 8 && $(address_of exe physical_start) == 0x1000000"
holds "$(address_of exe ticks) == 0xffffffff81001000 && $(address_of exe image_end) == 0xffffffff81004000"
has 'LOAD +0x[0-9a-f]+ 0x0{16} 0x0*1002000 0x0*c 0x0*c RW ' readelf -l exe
objcopy -O binary -R .comment exe image
same '02 00 00 00' "$(od -An -tx1 -j $((0x2008)) -N 4 image | xargs)"
