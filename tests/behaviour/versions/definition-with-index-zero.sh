veld_only
echo 'V1 { global: value; local: *; };' >map
shared libvalue.so -Wl,--version-script=map <<<'int value(void) { return 42; }'
dd if=/dev/zero of=libvalue.so bs=1 conv=notrunc status=none \
    "seek=$(($(section_field libvalue.so .gnu.version offset)))" "count=$(($(section_field libvalue.so .gnu.version size)))"
compile_value_printer
fails cc -o exe main.o libvalue.so
says 'undefined symbol: value' 'libvalue.so has the invalid version index 0'
