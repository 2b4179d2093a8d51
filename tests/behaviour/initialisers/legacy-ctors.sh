# .ctors.M has priority 65535 - M, and each input's entries run backwards. Likewise .dtors.
not_with lld "does not convert .ctors"
compile main.c -fPIE <<'EOF'
int putchar(int);
#define SAY(name) static void name(void) { putchar(*#name); }
#define LIST(name, where, ...) \
    __attribute__((section(where), used, aligned(sizeof(void *)))) static void (*name[])(void) = {__VA_ARGS__};
SAY(a) SAY(b) SAY(c) SAY(d) SAY(e) SAY(f) SAY(v) SAY(w) SAY(x) SAY(y) SAY(z)
LIST(plain, ".ctors", f, e)
LIST(at_300, ".init_array.300", d)
LIST(at_200, ".ctors.65335", c, b)
LIST(at_90, ".init_array.90", a)
LIST(plain_end, ".dtors", v, w)
LIST(end_at_200, ".dtors.65335", x, y)
LIST(end_at_90, ".fini_array.90", z)
int main(void) { putchar('-'); }
EOF
prints_in_every_kind abcdef-vwxyz link_c main.o -Wl,--gc-sections
