compile parts.s <<'EOF'
.text
.globl _start
_start: .long 0
.data
.byte 0
.bss
.zero 1
.section .more_zeros,"aw",%nobits
.zero 1
.section .more_data,"aw"
.byte 0
.section .constants,"a"
.byte 0
.section .more_code,"ax"
.byte 0
.section .first,"aw"
.long 0
.section .named,"aw"
named: .byte 0
EOF
cat >orphans.ld <<'EOF'
SECTIONS {
  .text 0x10000 : { *(.text) }
  text_end = .;
  . = 0x20000;
  .named : { *(.first) }
  .data : { *(.data) }
  .bss : { *(.bss) }
  /DISCARD/ : { *(.note*) }
}
EOF
link_direct exe -T orphans.ld parts.o
same '.text .more_code .constants .named .data .more_data .bss .more_zeros' \
    "$(objdump -h exe | awk '$1 ~ /^[0-9]+$/ && $4 !~ /^0*$/ { print $4, $2 }' | sort | cut -d' ' -f2 | xargs)"
holds "$(address_of exe text_end) == 0x10004 && $(address_of exe named) == 0x20004"

succeeds ld -o exe -T orphans.ld parts.o --orphan-handling=warn
says orphan .more_data
fails ld -o exe -T orphans.ld parts.o --orphan-handling=error
says orphan .more_code
ld -o exe -T orphans.ld parts.o --orphan-handling=discard
lacks more_ readelf -S exe
