not_on "ppc64le ppc64 loongarch64" "its code reaches imported data through a table, and needs no copies"
shared libdata.so <<'EOF'
char odd = 1;
_Alignas(128) int table[40] = {[39] = 40};
int last(void) { return table[39]; }
EOF
compile main.c -fno-PIE <<'EOF'
int printf(const char *, ...), last(void);
extern char odd;
extern int table[40];
int main(void) { table[39] += 1 + odd; printf("%d %d\n", last(), (int)((unsigned long)table % 128)); }
EOF
link_c exe -no-pie main.o libdata.so
prints '42 0' ./exe
has 'COPY.* table' readelf -r exe
fails cc -o exe -no-pie main.o libdata.so -Wl,-z,nocopyreloc,-z,text

# Nothing says how much of this one to copy.
shared libbare.so <<<'__asm__(".data\n.globl bare\nbare: .long 7\n.text");'
compile bare.c -fno-PIE <<<'extern int bare; int main(void) { return bare; }'
succeeds cc -o exe -no-pie bare.o libbare.so
veld_says "'bare' of libbare.so has no type or size"
