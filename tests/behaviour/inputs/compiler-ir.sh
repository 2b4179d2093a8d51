# The plugin is loaded only for IR. An object that holds nothing else is never linked as if it were empty.
not_with bfd "always loads the plugin"
compile_start
link_direct exe -plugin ./no-such-plugin.so -plugin-opt=-fresolution=x start.o

compile_value_printer
compile value.c -fPIE -flto -ffat-lto-objects <<<'int value(void) { return 42; }'
link_c exe main.o value.o
prints 42 ./exe

veld_only
recompile value.c slim.o -fPIE -flto
fails ld -o out -shared slim.o
says slim.o LTO
needs clang-22
clang-22 -flto -c value.c -o bitcode.o
fails ld -o out -shared bitcode.o
says bitcode.o LTO
