shared libvalue.so <<<'int value(void) { return 42; }'
compile_value_printer -fno-plt
for kind in -pie -no-pie; do
    link_c exe "$kind" main.o libvalue.so
    prints 42 ./exe
    lacks 'JUMP_SLOT.* value' readelf -r exe
done
link_c exe -static main.o libvalue.o
prints 42 ./exe
