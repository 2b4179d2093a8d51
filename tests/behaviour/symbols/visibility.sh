# The strictest visibility of any mention wins, and only a default symbol can be interposed.
compile strict.c -fPIC <<'EOF'
__attribute__((visibility("hidden"))) int narrowed(void);
int call_narrowed(void) { return narrowed(); }
EOF
shared libvalue.so strict.o <<'EOF'
__attribute__((visibility("hidden"))) int hidden(void) { return 1; }
__attribute__((visibility("protected"))) int protected(void) { return 1; }
int narrowed(void) { return 1; }
int open_to_all(void) { return 1; }
int value(void) { return hidden() * 1000 + protected() * 100 + narrowed() * 10 + open_to_all(); }
EOF
same 'call_narrowed open_to_all protected value' "$(exported_symbols libvalue.so)"
has ' t hidden' nm libvalue.so
compile_value_printer
printf 'int %s(void) { return 2; }\n' hidden protected narrowed open_to_all | compile rivals.c -fPIE
link_c exe -rdynamic main.o rivals.o libvalue.so
prints 1112 ./exe
