# A region's origin may test a symbol that is assigned after the script, as picolibc's does.
compile start.s <<<'.globl _start; _start: .long 0'
cat >regions.ld <<'END'
MEMORY { rom : ORIGIN = DEFINED(origin) ? origin : 0x10000, LENGTH = 64K }
SECTIONS { .text : { *(.text*) } >rom }
END
link_direct exe -T regions.ld start.o
holds "$(section_field exe .text address) == 0x10000"
link_direct exe -T regions.ld start.o --defsym origin=0x50000
holds "$(section_field exe .text address) == 0x50000"
