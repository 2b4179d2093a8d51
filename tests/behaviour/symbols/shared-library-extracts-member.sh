shared libvalue.so <<<'int helper(void); int value(void) { return helper(); }'
archive libhelper.a <<<'int helper(void) { return 42; } int private_part;'
compile_value_printer
link_c exe main.o libvalue.so libhelper.a
prints 42 ./exe
same helper "$(exported_symbols exe)"
