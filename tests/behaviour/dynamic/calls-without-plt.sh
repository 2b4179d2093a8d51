not_on ppc64 "ELFv1's inline PLT calls are refused"
shared libvalue.so <<<'int value(void) { return 42; }'
compile_value_printer -fno-plt
for kind in -pie -no-pie; do
    link_c exe "$kind" main.o libvalue.so
    prints 42 ./exe
    # Elsewhere the compiler ignores the option.
    if on_target x86_64 i386 x32 aarch64 ppc64le; then lacks 'J(U)?MP_SLOT.* value' readelf -r exe; fi
done
link_c exe -static main.o libvalue.o
prints 42 ./exe
