compile one.c -fPIE <<<'__attribute__((section("registry"), used, retain)) static int one = 40;'
compile two.c -fPIE <<<'__attribute__((section("registry"), used)) static int two = 2;'
compile value.c -fPIE <<'EOF'
extern int __start_registry[], __stop_registry[];
int value(void) { int sum = 0; for (int *at = __start_registry; at < __stop_registry; at++) sum += *at; return sum; }
EOF
compile_value_printer
link_c exe main.o value.o one.o two.o -Wl,--gc-sections,-z,start-stop-gc
prints 40 ./exe
link_c exe main.o value.o one.o two.o -Wl,--gc-sections,-z,start-stop-gc,-z,nostart-stop-gc
prints 42 ./exe
not_with lld "collects such sections by default"
link_c exe main.o value.o one.o two.o -Wl,--gc-sections
prints 42 ./exe
