# Stripping keeps the symbols that relocations need.
for name in a b; do
    compile "$name.c" -g -O1 -fPIC <<END
int puts(const char *);
static __thread volatile int calls;
__attribute__((noinline)) static void private_$name(void) { calls++; puts("from $name"); }
void $name(void) { private_$name(); }
END
done
compile main.c -fPIE <<<'void a(void), b(void); int main(void) { a(), b(); }'
for option in -S -x -X -s; do
    link_direct "joined$option.o" -r "$option" a.o b.o
    link_c exe main.o "joined$option.o"
    prints $'from a\nfrom b' ./exe
done
lacks '\.debug_' readelf -S joined-S.o
lacks '\.debug_' readelf -S joined-s.o
has private_b nm joined-S.o
has '\.debug_info' readelf -S joined-x.o
# On some targets even a local call has a relocation.
if ! on_target riscv64 riscv32 loongarch64 s390x ppc64le ppc64; then
    lacks private_b nm joined-x.o
    lacks private_b nm joined-s.o
fi
