compile start.c -fPIE <<<'int value(void); int _start(void) { return value(); }'
archive libvalue.a <<<'int value(void) { return 42; }'
link_c libvalue.so -shared libvalue.o
for file in libvalue.o libvalue.a libvalue.so; do
    size=$(stat -c %s "$file")
    for length in 5 40 100 $((size / 2)) $((size - 70)); do
        head -c "$length" "$file" >"cut-$file"
        fails ld -o exe start.o "cut-$file"
        says "cut-$file"
        absent exe
    done
done
