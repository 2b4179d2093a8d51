# What overflows one region goes to the next rule, and so does all that follows it.
compile_start
for part in a:0x60 b:0x60 c:0x20 d:0x60 e:0x60; do
    printf '.section .data.%s, "aw"\n.globl %s\n%s: .fill %s, 1, 7\n' "${part%:*}" "${part%:*}" "${part%:*}" "${part#*:}"
done >source
compile parts.s <source
cat >script <<'EOF'
MEMORY { rom : ORIGIN = 0x10000, LENGTH = 4K  low : ORIGIN = 0x20000, LENGTH = 0x80
         middle : ORIGIN = 0x30000, LENGTH = 0x80  high : ORIGIN = 0x40000, LENGTH = 0xc0 }
SECTIONS {
  .text : { *(.text*) *(.eh_frame*) *(.ARM.ex*) *(.note*) *(.got) } >rom
  .low : { *(.data.*) } >low
  .middle : { *(.data.*) } >middle
  .high : { *(.data.*) high_end = .; } >high
}
EOF
fails ld -o exe start.o parts.o -T script
link_direct exe start.o parts.o -T script --enable-non-contiguous-regions
for place in a:0x20000 b:0x30000 c:0x30060 d:0x40000 e:0x40060 high_end:0x400c0; do
    holds "$(address_of exe "${place%:*}") == ${place#*:}"
done
has '07070707' readelf -x .high exe

not_with lld "has no option for the warnings"
succeeds ld -o exe start.o parts.o -T script --enable-non-contiguous-regions --enable-non-contiguous-regions-warnings
veld_says "'.data.b' does not fit in '.low', and moves on to '.middle'"
sed -i 's/0xc0/0x80/' script
fails ld -o exe start.o parts.o -T script --enable-non-contiguous-regions
veld_says "will not fit in region 'high'"
