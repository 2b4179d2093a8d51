veld_only
compile value.c -fPIC <<'EOF'
static int one = 1;
__attribute__((section("pointers"))) int *pointer = &one;
__attribute__((visibility("protected"))) int two = 2;
extern int three;
int value(void) { return *pointer + two + three; }
EOF
compile three.c -fPIC <<<'int three = 3;'
compile_value_printer
inputs=(-pie main.o value.o three.o)
stored() { objcopy -O binary -j pointers "$1" bytes && tr -d '\0' <bytes | wc -c; }

link_c plain "${inputs[@]}" -Wl,-z,nocombreloc,-z,combreloc,--no-apply-dynamic-relocs,--apply-dynamic-relocs
has 'RELA?COUNT' readelf -d plain
holds "$(stored plain) > 0"
link_c uncounted "${inputs[@]}" -Wl,-z,nocombreloc
lacks 'RELA?COUNT' readelf -d uncounted
prints 6 ./uncounted

# REL and RELR keep their addends in the words themselves, so those must stay.
link_c zeroed "${inputs[@]}" -Wl,--no-apply-dynamic-relocs,--no-relax
prints 6 ./zeroed
link_c packed "${inputs[@]}" -Wl,--no-apply-dynamic-relocs,--no-relax,-z,pack-relative-relocs
prints 6 ./packed
# Some targets have pointers in sections that are not aligned for them.
if ! on_target riscv64 m68k; then lacks _RELATIVE readelf -r packed; fi
link_c unpacked "${inputs[@]}" -Wl,-z,pack-relative-relocs,-z,nopack-relative-relocs
lacks RELR readelf -d unpacked

if [[ $(readelf -d plain) == *'(RELA)'* ]]; then
    same 0 "$(stored zeroed)"
    own=(-z rela) foreign=(-z rel)
else
    own=(-z rel) foreign=(-z rela)
fi
link_c exe "${inputs[@]}" "${own[@]}"
fails cc -o exe "${inputs[@]}" "${foreign[@]}"
says "unsupported option: ${foreign[*]}"

not_on m68k "its pointers are aligned too loosely to be packed"
echo 'SECTIONS { pointers 0x100001 : SUBALIGN(1) { *(pointers) } } INSERT AFTER .bss;' >odd.ld
fails cc -o exe "${inputs[@]}" -Wl,-z,pack-relative-relocs,-T,odd.ld
says 'odd address'
