# The script that --verbose prints links a working program of each kind.
compile main.c -fPIE <<'EOF'
int printf(const char *, ...);
__thread int local = 40;
static int added;
__attribute__((constructor)) static void construct(void) { added = 2; }
int main(void) { printf("%d\n", local + added); }
EOF
for kind in -pie -no-pie -static; do
    cc -o exe "$kind" main.o -Wl,--verbose | sed -n '/^=========/,/^=========/p' | sed '/^=========/d' >default.ld
    has SECTIONS cat default.ld
    link_c again "$kind" main.o -T default.ld
    prints 42 ./again
    same "$(address_of exe added)" "$(address_of again added)"
done
