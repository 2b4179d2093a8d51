# The commands that bring in files, name the output, or give versions.
not_with lld "lacks STARTUP"
compile first.s <<<'.globl _start, from_first; _start: from_first: .zero 4'
compile second.s <<<'.globl from_second; from_second: .zero 4'
mkdir libraries parts
archive libraries/libextra.a -fno-asynchronous-unwind-tables <<<'int extra = 1;'
echo '*(.text)' >parts/rules.ld
echo '.text 0x8000 : { INCLUDE rules.ld }' >parts/sections.ld
cat >main.ld <<'EOF'
SEARCH_DIR(libraries) SEARCH_DIR(parts)
STARTUP(first.o) INPUT(-lextra) EXTERN(extra) OUTPUT(named) ENTRY(from_second)
SECTIONS { INCLUDE sections.ld }
EOF
ld -L parts second.o -T main.ld
assert_linker named
holds "$(address_of named from_first) == 0x8000 && $(address_of named from_second) == 0x8004"
has 'Entry point address: +0x8004$' readelf -h named
has ' D extra$' nm named

# -dT gives way to -T.
echo 'SECTIONS { .text 0x9000 : { *(.text) } }' >other.ld
link_direct exe first.o -dT other.ld
holds "$(address_of exe _start) == 0x9000"
echo 'SECTIONS { INCLUDE sections.ld }' >given.ld
link_direct exe first.o -dT other.ld -L parts -T given.ld
holds "$(address_of exe _start) == 0x8000"

echo 'VERSION { V1 { global: from_first; local: *; }; }' >versions.ld
link_direct lib.so -shared first.o second.o versions.ld
same 'from_first@@V1' "$(exported_symbols lib.so)"

# A file of raw data, and an object that only a rule names. -o wins over OUTPUT.
printf payload >blob.bin
cat >image.ld <<EOF
TARGET(binary) INPUT(blob.bin) TARGET($(objdump -f first.o | awk '/file format/ { print $NF }')) OUTPUT(unused)
SECTIONS { .text 0x8000 : { second.o(.text) *(.text) } .blob : { blob.bin(.data) } }
EOF
link_direct exe -T image.ld first.o
absent unused
holds "$(address_of exe from_second) == 0x8000"
has 'payload$' readelf -p .blob exe

# -EL takes the last of three formats.
if on_x86; then
    compile_start
    echo 'OUTPUT_FORMAT("srec", "srec", "ihex")' >formats.ld
    ld -o image start.o -EL -T formats.ld
    has '^:00000001FF' cat image
fi
