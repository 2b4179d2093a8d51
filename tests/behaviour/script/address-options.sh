compile main.c -fno-pie <<'EOF'
int printf(const char *, ...);
__attribute__((section(".far"))) int far = 42;
int main(void) { printf("%d %p\n", far, &far); }
EOF
# These are within reach of the target's usual addresses.
far=0x10000000 constants=0x5000000
if on_target loongarch64; then far=0x130000000 constants=0x125000000; fi
link_c exe -no-pie main.o -Wl,--section-start=.far=$far
prints "42 $far" ./exe
link_c exe -no-pie main.o -Wl,--section-start=.far=0x10000000,-Ttext-segment=0x2000000
prints '42 0x10000000' ./exe
holds "$(segment_field exe LOAD address) == 0x2000000"

compile parts.s <<<'.text; .globl _start; _start: .zero 8; .data; .byte 1; .bss; .zero 1'
objcopy -R .note.gnu.property parts.o
link_direct exe parts.o -Ttext=0x7c00 -Tdata=0x9000 -Tbss=0xb000
holds "$(address_of exe _start) == 0x7c00 && $(section_field exe .data address) == 0x9000"
holds "$(section_field exe .bss address) == 0xb000"

link_direct exe parts.o -N
same 1 "$(readelf -l exe | grep -c LOAD)"
has 'LOAD .* RWE ' readelf -l exe
holds "$(section_field exe .data address) == $(address_of exe _start) + 8"
link_direct exe parts.o -n
holds "$(section_field exe .text offset) < 4096"

# GNU ld has --image-base only from 2.44.
if ! linker_is bfd; then
    link_c exe -no-pie main.o -Wl,--image-base=0x3000000
    has '^42 0x30' run ./exe
fi
if ! linker_is lld; then
    link_c exe -no-pie main.o -Wl,-Trodata-segment=$constants
    has "^42 ${constants%00000}" run ./exe
fi
