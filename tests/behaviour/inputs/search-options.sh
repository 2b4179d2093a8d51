not_with lld "lacks these options"
compile_value_printer
mkdir early late
archive early/libvalue.a <<<'int value(void) { return 1; }'
archive late/libvalue.a <<<'int value(void) { return 2; }'
link_c exe main.o -lvalue -Wl,-Y,nowhere:late
prints 2 ./exe
link_c exe main.o -lvalue -Wl,-Y,late -Wl,-Learly
prints 1 ./exe

# -R is -rpath for anything but a file.
link_c exe main.o early/libvalue.a -Wl,-R,/not/there,-R,early
has 'PATH.*\[/not/there:early\]' readelf -d exe

only_on x86_64
printf '*' >data
objcopy -I binary -O elf64-little --add-section .note.GNU-stack=/dev/null data data.o
compile value.c -fPIE <<<'extern char _binary_data_start; int value(void) { return _binary_data_start; }'
fails cc -o exe main.o value.o data.o -Wl,--accept-unknown-input-arch,--no-accept-unknown-input-arch
link_c exe main.o value.o data.o -Wl,--accept-unknown-input-arch
prints 42 ./exe

# A script's input is searched for past another target's file of that name.
compile foreign.c -m32 <<<'int value(void) { return 3; }'
ar rcs libvalue.a foreign.o
if linker_is veld; then
    has 'skipping incompatible' cc -o exe main.o -L. -Llate -lvalue -Wl,--no-warn-search-mismatch,--warn-search-mismatch
fi
silently cc -o exe main.o -L. -Llate -lvalue -Wl,--no-warn-search-mismatch
cp late/libvalue.o late/foreign.o
echo 'INPUT(foreign.o)' >script
link_c exe main.o script -Llate
prints 2 ./exe
