# Alignment holds at run time, and zero-filled data takes no room in the file.
compile main.c -fPIE <<'EOF'
int printf(const char *, ...);
char odd = 1;
_Alignas(4096) char data[3] = {5};
_Alignas(256) const char constant[3] = {6};
_Alignas(8192) char zeros[1 << 26];
__attribute__((aligned(512))) void function(void) {}
#if _CALL_ELF == 1 // a function's address is that of its descriptor
#define CODE(function) (*(void **)(function))
#else
#define CODE(function) (function)
#endif
static int offset(const void *volatile address, int alignment) { return (unsigned long)address % alignment; }
int main(void) {
    printf("%d %d %d %d", offset(data, 4096), offset(constant, 256), offset(zeros, 4096), offset(CODE(function), 512) / 2);
    printf(" %d", data[0] + constant[0] + zeros[0] + zeros[sizeof zeros - 1]);
}
EOF
prints_in_every_kind '0 0 0 0 11' link_c main.o
holds "$(address_of exe-pie zeros) % 8192 == 0"
holds "$(stat -c %s exe-pie) < 1 << 20"
