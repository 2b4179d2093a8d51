compile parts.c -fPIC -ffunction-sections <<'EOF'
__attribute__((visibility("hidden"))) int dead_hidden(void) { return 1; }
int dead_by_script(void) { return 2; }
int value(void) { return 42; }
EOF
echo '{ local: dead_by_script; };' >exports.map
link_c libvalue.so -shared parts.o -Wl,--gc-sections,--version-script=exports.map
lacks dead_ nm libvalue.so
compile_value_printer
link_c exe main.o libvalue.so
prints 42 ./exe
