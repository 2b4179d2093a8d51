# Where the linker shortens calls, labels in folded code move with the survivor's, and the GDB index
# covers the code as it ends up.
only_on riscv64
veld_only
for name in first second; do
    compile $name.s -g <<END
.section .text.$name,"ax"
.globl $name, ${name}_tail
$name: call _start
${name}_local:
${name}_tail: ret
.data
.dc.a ${name}_local
END
done
compile start.c -g -O1 <<<'void first(void), second(void); void _start(void) { first(); second(); for (;;); }'
link_direct exe --icf=all --gdb-index start.o first.o second.o
tail=$(address_of exe first_tail)
holds "$tail - $(address_of exe first) < 8"
holds "$(address_of exe second_tail) == $tail && $(address_of exe second_local) == $tail"
read -r start size _ < <(nm -S exe | grep ' _start')
has "^$start 0*$(printf %x $((0x$start + 0x$size))) 0" readelf --debug-dump=gdb_index exe
