not_on "riscv64 loongarch64" "its loader ignores DT_INIT"
shared libvalue.so -Wl,-init=begin,-fini=finish,--gc-sections <<'EOF'
int putchar(int);
__attribute__((visibility("hidden"), section(".text.begin"))) void begin(void) { putchar('<'); }
__attribute__((visibility("hidden"), section(".text.finish"))) void finish(void) { putchar('>'); }
int value(void) { return 42; }
EOF
compile_value_printer
link_c exe main.o libvalue.so
prints $'<42\n>' ./exe
