only_on x86_64 i386
compile_start
compile item.s <<<'.section .item,"a"; .balign 4; .byte 0x99'
cat >data.ld <<'EOF'
SECTIONS {
  .table 0x1000 : {
    BYTE(1) SHORT(0x0302) LONG(later) QUAD(-2)
    *(.item)
    FILL(0xa1b2) . += 3;
    FILL(1 + 1) . += 5;
  } = 0xee
  .text : { *(.text) }
  later = 0x1000 + SIZEOF(.table);
}
EOF
link_direct exe -T data.ld start.o item.o
objcopy -O binary -j .table exe table
same '01 02 03 19 10 00 00 fe ff ff ff ff ff ff ff ee 99 a1 b2 a1 00 00 00 02 00' "$(od -An -v -tx1 table | xargs)"

echo 'SECTIONS { .table 0x1000 : { BYTE(1) . += 3001; } = 0x616263 }' >long.ld
link_direct exe -T long.ld start.o
objcopy -O binary -j .table exe table
same "$(printf 'abc%.0s' {1..1000})a" "$(tail -c +2 table)"

# A pattern keeps its phase across a gap that is written in many pieces.
echo 'SECTIONS { .table 0x1000 : { BYTE(1) . += 900000; BYTE(2) } = 0x616263 }' >vast.ld
link_direct exe -T vast.ld start.o
objcopy -O binary -j .table exe table
same '01 02' "$(sed 's/abc//g' table | od -An -tx1 | xargs)"
