# An ignored option leaves the output as it is, and never swallows an input.
veld_only
compile_start
compile other.c -fPIC <<<'int other;'
link_direct plain start.o
link_direct exe start.o -G 8 -G0 --hash-size 31 --stub-group-size=-1 --filler 0xfe --hash-bucket-empty-fraction=0.5 \
    --no-multi-toc --use-blx --got=single --vfp11-denorm-fix=none --fix-stm32l4xx-629360=none
same_bytes plain exe

link_direct library.so -G other.o
same other "$(exported_symbols library.so)"
link_direct last.so other.o -G
same_bytes library.so last.so

for option in --hash-size --gpsize --icf-iterations --thread-count-final; do
    fails ld -o bad start.o "$option" other.o
    says "invalid value for $option: 'other.o'"
done
for option in --got=multigot --fix-stm32l4xx-629360 --vfp11-denorm-fix=scalar --save-restore-funcs; do
    fails ld -o bad start.o "$option"
    says "unsupported option: ${option%=*}"
done
absent bad
