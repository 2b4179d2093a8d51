needs_glibc "which runs no such array"
compile main.c -fPIE <<'EOF'
int printf(const char *, ...), order;
static void early(void) { order = order * 10 + 1; }
__attribute__((section(".preinit_array"), used)) static void (*entry)(void) = early;
__attribute__((constructor(101))) static void later(void) { order = order * 10 + 2; }
int main(void) { printf("%d\n", order); }
EOF
prints_in_every_kind 12 link_c main.o -Wl,--gc-sections
not_on riscv64 "its start-up file has such an array"
compile_hello
link_c exe hello.o
lacks PREINIT readelf -d exe
