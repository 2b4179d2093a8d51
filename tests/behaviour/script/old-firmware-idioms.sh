not_with lld "lays these out its own way"
compile parts.s <<'EOF'
.globl _start
_start: .zero 4
.section .table,"a"
table: .zero 4
.section .heap,"aw"
.zero 0x40
.section .first,"a"
.zero 4
.section .second,"a"
.zero 0x20
EOF
unwanted='/DISCARD/ : { *(.note* .ARM.* .riscv.*) }'

# Under -N, constants that no rule names still follow the code, which must stay at the load address.
echo "SECTIONS { .text 0x8000 : { CREATE_OBJECT_SYMBOLS *(.text) } .data : { *(.data) } $unwanted }" >boot.ld
link_direct exe -N -T boot.ld parts.o
holds "$(address_of exe _start) == 0x8000 && $(address_of exe table) > 0x8000"

# A heap under (COPY) is not loaded, but takes room in its region.
cat >heap.ld <<EOF
MEMORY { rom (rx) : o = 0x8000, l = 4K  ram (w) : o = 0x20000, l = 0x100 }
SECTIONS {
  .text : { *(.text) } >rom
  .heap (COPY) : { *(.heap) } >ram
  .stack (COPY) : { stack_limit = .; . += 0x10; } >ram
  $unwanted
}
EOF
link_direct exe -T heap.ld parts.o
holds "$(address_of exe stack_limit) == 0x20040"

# Banks share addresses, and one of them has two sections.
cat >banks.ld <<EOF
SECTIONS {
  .text 0x1000 : { *(.text .heap) }
  .first 0x8000 : AT(0x10000) { *(.first) }
  .table : { *(.table) }
  .second 0x8000 : AT(0x20000) { *(.second) }
  $unwanted
}
EOF
link_direct exe -T banks.ld parts.o
holds "$(address_of exe table) == 0x8004 && $(section_field exe .second address) == 0x8000"
