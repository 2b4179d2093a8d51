compile_value_printer
archive libwhole.a <<<'int whole = 1;'
archive libpartial.a <<<'int partial = 1;'
shared libunused.so <<<'int unused;'
shared libvalue.so <<<'int value(void) { return 42; }'
link_c exe main.o -L. -Wl,--no-as-needed \
    -Wl,--push-state,--as-needed,--whole-archive,-Bstatic -lwhole -Wl,--pop-state -lpartial -lunused -lvalue
prints 42 ./exe
has 'D whole' nm exe
lacks partial nm exe
same 'libunused.so libvalue.so' "$(needed_libraries exe)"
