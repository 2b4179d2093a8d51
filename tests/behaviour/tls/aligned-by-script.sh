# A script's ALIGN on a later thread-local section aligns the start of the whole template.
compile value.c -fPIE <<<'_Thread_local int set = 42, unset; int value(void) { return set + unset; }'
compile_value_printer
cat >script.ld <<'EOF'
SECTIONS {
  .shift : ALIGN(256) { *(.shift) . += 8; }
  .tdata : { *(.tdata .tdata.*) }
  .tbss : ALIGN(256) { *(.tbss .tbss.* .tcommon) }
} INSERT AFTER .data;
EOF
link_c exe -static main.o value.o -T script.ld
holds "$(section_field exe .tdata address) % 256 == 0"
prints 42 ./exe

sed -i 's/.tdata :/.tdata . :/' script.ld
succeeds cc -o exe main.o value.o -T script.ld
veld_says 'not a multiple of its alignment, 256'
