# tags: threaded
# The library says what an incremental link did, and reads its state.
veld_only
only_on x86_64
compile_value_printer
compile seven.c <<<'int value(void) { return 7; }'
compile eight.c <<<'static volatile int four = 4; int value(void) { return four + four; }'
if is_sanitized; then set -- sanitized; else set --; fi
silently "$BUILD/library/relinking" "$@"
prints 8 ./app
