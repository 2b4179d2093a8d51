# tags: threaded slow
# Eight links at once, many in a row, and links that run out of memory. LINKS_IN_A_ROW sets how many.
veld_only
only_on x86_64
compile_value_printer
compile value.c -fPIC <<<'int value(void) { return 7; }'
compile padding.c <<<'__attribute__((retain)) const char padding[300000] = {1};'
"$LINKER" link main.o value.o padding.o -o expected
silently "$BUILD/library/many_links" at-once
prints 7 ./h
if is_sanitized; then
    silently "$BUILD/library/many_links" in-a-row "${LINKS_IN_A_ROW:-100}" sanitized
else
    silently "$BUILD/library/many_links" in-a-row "${LINKS_IN_A_ROW:-1000}"
    silently "$BUILD/library/many_links" short-of-memory
fi
