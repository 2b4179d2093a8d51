veld_only
compile_hello -g
compile notes.s <<<$'.section .about,""\n.fill 100,1,0x61\n.section .debug_letters,""\n.fill 100,1,0x62'
link_c plain hello.o notes.o
link_c exe hello.o notes.o -Wl,--compress-debug-sections=zlib,--incremental \
    '-Wl,--compress-sections=.ab*=zlib:9,--compress-sections=.debug_l*=zstd,--compress-sections=.debug_line=none'
prints hello ./exe
# format_of SECTION
format_of() { readelf -t exe | grep -FA3 "] $1" | grep -oE -m1 'ZLIB|ZSTD' || true; }
same 'ZLIB ZLIB ZSTD' "$(format_of .about) $(format_of .debug_info) $(format_of .debug_letters)"
has '\.debug_line .* 00 +0 ' readelf -S exe
same "$(readelf -x .about plain)" "$(readelf -z -x .about exe)"

ld -r -o joined.o hello.o notes.o --compress-sections=.about=zlib
has '\.about .* C ' readelf -S joined.o
link_c exe joined.o
same "$(readelf -x .about plain)" "$(readelf -x .about exe)"

for name in .text .symtab; do
    fails cc -o exe hello.o "-Wl,--compress-sections=$name=zlib"
    says "cannot compress $name"
done
fails cc -o exe hello.o -Wl,--compress-sections=zlib
says GLOB=FORMAT
