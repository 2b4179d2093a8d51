# The zero word that ends the frames follows them all, wherever the script puts them.
veld_only
not_on arm "it unwinds with .ARM.exidx"
compile start.c -fasynchronous-unwind-tables <<<'void _start(void) { for (;;); }'
compile other.c -fasynchronous-unwind-tables <<<'void other(void) {}'
for rules in '*.o(.eh_frame)' 'SORT(*)(.eh_frame)'  '*(EXCLUDE_FILE(other.o) .eh_frame) other.o(.eh_frame)'; do
    echo "SECTIONS { .text 0x10000 : { *(.text*) } .frames : { $rules } }" >script.ld
    link_direct exe -T script.ld start.o other.o
    lacks ' \.eh_frame ' readelf -S exe
    objcopy --rename-section .frames=.eh_frame exe
    has '^CIE FDE.* FDE ZERO$' echo "$(readelf --debug-dump=frames exe | grep -owE 'CIE|FDE|ZERO' | xargs)"
done
