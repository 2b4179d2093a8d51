only_on x86_64 i386
compile main.c -O1 -fno-pie -fno-stack-protector <<'EOF'
int status = 40, zero;
void _start(void) {
    zero += 2;
#ifdef __x86_64__
    __asm__ volatile("syscall" : : "a"(60), "D"(status + zero - 42));
#else
    __asm__ volatile("int $0x80" : : "a"(1), "b"(status + zero - 42));
#endif
}
__asm__(".section .note.mine,\"a\",@note; .balign 4; .long 4, 0, 1; .asciz \"abc\"; .text");
EOF
cat >headers.ld <<'EOF'
PHDRS { headers PT_PHDR PHDRS; code PT_LOAD FILEHDR PHDRS; data PT_LOAD FLAGS(7); notes PT_NOTE; }
SECTIONS {
  . = 0x500000 + SIZEOF_HEADERS;
  .text : { *(.text*) } :code
  .note : { *(.note.mine) } :code :notes
  .eh_frame : { *(.eh_frame) } :code
  . = ALIGN(0x1000);
  .data : { *(.data) } :data
  .bss : { *(.bss) }
  /DISCARD/ : { *(.note.*) }
}
EOF
link_direct exe -T headers.ld main.o
prints '' ./exe
same 'PHDR LOAD LOAD NOTE' "$(readelf -l exe | awk '$2 ~ /^0x/ { print $1 }' | xargs)"
holds "$(segment_field exe LOAD address) == 0x500000"
holds "$(segment_field exe NOTE address) == $(section_field exe .note address)"
has 'LOAD .* RWE ' readelf -l exe

sed 's/:notes/:missing/' headers.ld >wrong.ld
fails ld -o exe -T wrong.ld main.o
says missing
sed 's/0x500000 + SIZEOF_HEADERS/0/' headers.ld >wrong.ld
fails ld -o exe -T wrong.ld main.o
says 'not enough room for'
