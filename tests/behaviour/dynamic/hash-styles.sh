compile_value_printer
compile value.c -fPIC <<<'int value(void) { return 42; }'
compile nothing.c -fPIC <<<'__attribute__((used)) static int nothing;'
for style in gnu sysv both; do
    link_c libnothing.so -shared nothing.o "-Wl,--hash-style=$style"
    link_c libvalue.so -shared value.o "-Wl,--hash-style=$style"
    link_c exe main.o -Wl,--no-as-needed libnothing.so libvalue.so
    prints 42 ./exe
    readelf -d libvalue.so | grep -oE '\((GNU_)?HASH\)' | sort | xargs >"$style"
done
same '(GNU_HASH)' "$(<gnu)"
same '(HASH)' "$(<sysv)"
same '(GNU_HASH) (HASH)' "$(<both)"
