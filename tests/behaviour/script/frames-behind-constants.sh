# .eh_frame_hdr points at the first frame, where unwinders that search them one by one start.
veld_only
not_on arm "it unwinds with .ARM.exidx"
compile start.c -fasynchronous-unwind-tables <<<'const int constants[8] = {1}; void _start(void) { for (;;); }'
echo 'SECTIONS { .text 0x10000 : { *(.text*) } .all : { *(.rodata*) . = ALIGN(8); frames = .; *(.eh_frame) } }' >script.ld
link_direct exe -T script.ld start.o --eh-frame-hdr
order=little
if readelf -h exe | grep -q 'big endian'; then order=big; fi
distance=$(od -An -td4 --endian=$order -N4 -j $(($(section_field exe .eh_frame_hdr offset) + 4)) exe)
holds "$(section_field exe .eh_frame_hdr address) + 4 + $distance == $(address_of exe frames)"
