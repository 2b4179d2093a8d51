# Under BTI a thunk must land on a pad, which a function that is only called directly lacks.
# tags: freestanding
only_on aarch64
bare_compile_reporter -mbranch-protection=bti
bare_compile value.c -fno-pic -mbranch-protection=bti <<'END'
__attribute__((noinline, section(".far"))) static int far(int x) { return x + 1; }
volatile int start = 40;
int value(void) { return far(start) + 1; }
END
link_direct exe report.o value.o --section-start=.far=0x20000000
has 'AArch64 feature: BTI' readelf -n exe
prints 42 ./exe

bare_compile unmarked.c -fPIC <<<'int other(void); int call(void) { return other(); }'
link_direct exe report.o value.o unmarked.o --defsym other=value
lacks BTI readelf -n exe
succeeds ld -shared -o forced.so unmarked.o -z force-bti -z pac-plt
says unmarked.o BTI
has 'AARCH64_BTI_PLT' readelf -d forced.so
has 'AARCH64_PAC_PLT' readelf -d forced.so
has 'bti.*adrp.*ldr.*add.*autia1716.*br' echo "$(disassemble -j .plt forced.so | tail -6 | xargs)"
veld_only
fails ld -shared -o refused.so unmarked.o -z bti-report=error

bare_compile vector.s <<<'.variant_pcs other; b other'
link_direct vector.so -shared vector.o
has VARIANT_PCS readelf -d vector.so
has 'VARIANT_PCS.* other' readelf --dyn-syms vector.so
