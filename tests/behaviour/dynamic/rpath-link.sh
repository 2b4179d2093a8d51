# A library's own dependencies are found at link time, to check it, but are not recorded.
mkdir hidden
compile_value_printer
shared hidden/libhelper.so <<<'int helper(void) { return 42; }'
shared libvalue.so -Lhidden -lhelper <<<'int helper(void); int value(void) { return helper(); }'
silently link_c exe main.o libvalue.so -Wl,-rpath-link,hidden
same libvalue.so "$(needed_libraries exe)"
lacks PATH readelf -d exe
LD_LIBRARY_PATH=.:hidden prints 42 ./exe

not_with lld "does not open dependencies"
shared hidden/libhelper.so <<<'int something_else;'
fails cc -o exe main.o libvalue.so -Wl,-rpath-link,hidden
says undefined helper
