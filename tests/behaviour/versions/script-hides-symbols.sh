compile_value_printer
compile rival.c -fPIE <<<'int helper(void) { return 1; }'
echo '{ global: value; item_?; set[ab]; local: *; };' >exports.map
shared libvalue.so -Wl,--version-script=exports.map <<'EOF'
int item_1, item_22, seta, setc;
int helper(void) { return 42; }
int value(void) { return helper(); }
EOF
same 'item_1 seta value' "$(exported_symbols libvalue.so)"
link_c exe -rdynamic main.o rival.o libvalue.so
prints 42 ./exe
