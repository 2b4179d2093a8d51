not_with lld "cannot use a library's own dependencies"
shared libinner.so <<<'int value(void) { return 42; }'
shared libidle.so <<<'int idle;'
shared libouter.so -Wl,--no-as-needed libinner.so libidle.so <<<'int outer;'
compile_value_printer
inputs=('-Wl,--no-as-needed,-rpath-link,.' main.o)
link_c exe "${inputs[@]}" -Wl,--copy-dt-needed-entries libouter.so
same 'libouter.so libinner.so' "$(needed_libraries exe)"
prints 42 ./exe
fails cc -o exe "${inputs[@]}" -Wl,--copy-dt-needed-entries,--no-copy-dt-needed-entries libouter.so
says value
