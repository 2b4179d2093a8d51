not_with lld "has no --default-symver"
echo '{ global: value; local: *; };' >exports.map
shared libvalue.so -Wl,--default-symver,--version-script=exports.map <<<'int other; int value(void) { return 42; }'
same value@@libvalue.so "$(exported_symbols libvalue.so)"
compile_value_printer
link_c exe main.o libvalue.so
prints 42 ./exe
