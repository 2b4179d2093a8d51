# A script sees the GOT's symbol where code does, and sections have symbols where GNU ld gives them some.
name=_GLOBAL_OFFSET_TABLE_
if on_target ppc64 ppc64le; then name=.TOC.; fi
compile_hello
link_c exe -no-pie hello.o "-Wl,--defsym=origin=$name"
prints hello ./exe
same "$(address_of exe "$name")" "$(address_of exe origin)"
# Firmware that keeps the GOT's address in a register takes it from the start of .got.
if on_target arm aarch64 m68k; then holds "$(address_of exe origin) == $(section_field exe .got address)"; fi

on_x86 || has "0*$(section_field exe .text address | cut -c3-) +0 SECTION LOCAL .* \.text\$" readelf -s exe
