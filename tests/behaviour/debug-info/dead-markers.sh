# References to dropped code lose their addend. They are 1 where a pair of zeros would end a list.
compile start.s <<'EOF'
.globl _start
_start: .long 0
.section .text.both,"axG",%progbits,both,comdat
.long 0
EOF
compile dead.s <<'EOF'
.section .text.collected,"ax"
collected: .long 0, 0, 0
.section .text.both,"axG",%progbits,both,comdat
loser: .long 0, 0, 0
.section .debug_info,""
.dc.a collected + 8, loser + 8
.section .debug_ranges,""
.dc.a collected + 8, loser + 8
.section .debug_loc,""
.dc.a collected + 8, loser + 8
EOF
# A root keeps GNU ld from dropping the object's debug sections altogether.
printf '.data\n.globl root\nroot: .long 0\n' >>dead.s
recompile dead.s dead.o
link_direct exe --gc-sections -u root start.o dead.o
nonzero_bytes() {
    od -An -v -tu1 -j "$(section_field exe "$1" offset)" -N "$(section_field exe "$1" size)" exe | tr -d 0 | xargs
}
same '' "$(nonzero_bytes .debug_info)"
same '1 1' "$(nonzero_bytes .debug_ranges)"
not_with bfd "writes 0 in .debug_loc"
same '1 1' "$(nonzero_bytes .debug_loc)"
link_direct exe --gc-sections -u root start.o dead.o -z 'dead-reloc-in-nonalloc=.debug_*=7' -z dead-reloc-in-nonalloc=.debug_loc=9
same '7 7 9 9' "$(nonzero_bytes .debug_info) $(nonzero_bytes .debug_loc)"
