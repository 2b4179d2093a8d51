# A library stays if another needs its symbols and does not itself name it.
not_with lld "drops the library"
compile_value_printer
shared libhelper.so <<<'int helper(void) { return 42; }'
shared libvalue.so <<<'int helper(void); int value(void) { return helper(); }'
link_c exe main.o -Wl,--as-needed libvalue.so libhelper.so
prints 42 ./exe

link_c libvalue.so -shared libvalue.o libhelper.so
link_c exe main.o -Wl,--as-needed libvalue.so libhelper.so
prints 42 ./exe
same libvalue.so "$(needed_libraries exe)"
