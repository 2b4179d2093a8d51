# The answers name the files that hold IR, and nothing that the compiler made from them.
veld_only
native_only
# gcc's plugin never frees its options.
export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0
compile_value_printer -flto
compile value.c -fPIE -flto <<<'int value(void) { return 42; }'
gcc-ar rcsT libvalue.a value.o
echo main >order
succeeds cc -flto libvalue.a main.o -o out -Wl,-y,value,--why-extract=-,--warn-backrefs \
    -Wl,--dependency-file=out.d,--reproduce=saved.tar,--symbol-ordering-file=order
says 'main.o: reference to value' 'libvalue.a(value.o): definition of value (chosen)' \
    $'main.o\tlibvalue.a(value.o)\tvalue' 'backward reference detected: value in main.o'
same 'libvalue.a: main.o: order: value.o:' "$(grep -E '^[^/].*:$' out.d | sed 's|^\./||' | sort | xargs)"
lacks ltrans cat out.d

rm main.o value.o libvalue.a order
tar -xf saved.tar
# The plugin reads the driver's settings from the environment.
(cd saved && COLLECT_GCC=gcc COLLECT_GCC_OPTIONS="'-flto'" "$LINKER" @response.txt >/dev/null)
prints 42 saved/out
