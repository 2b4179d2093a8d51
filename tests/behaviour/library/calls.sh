# tags: threaded
# The public API, one link at a time. It prints nothing, whatever happens.
veld_only
only_on x86_64
compile_value_printer -g
compile value.c -fPIC <<<'int value(void) { return 7; }'
ar rcsD libvalue.a value.o
"$LINKER" link main.o value.o -o expected
silently "$BUILD/library/calls"
prints 7 ./from-memory
assert_linker from-memory
