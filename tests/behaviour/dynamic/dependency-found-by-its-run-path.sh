mkdir private
compile_value_printer
shared private/libhelper.so <<<'int helper(void) { return 42; }'
shared libvalue.so -Lprivate -lhelper "-Wl,-rpath,\$ORIGIN/private" <<<'int helper(void); int value(void) { return helper(); }'
silently link_c exe main.o ./libvalue.so
prints 42 ./exe
