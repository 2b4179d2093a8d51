# Such a library can still be linked with, through its dynamic segment.
veld_only
compile value.c -fPIC -g <<<'_Alignas(64) int datum = 40; int atoi(const char *); int two(void) { return atoi("2"); }'
compile main.c -fno-PIE <<'EOF'
int printf(const char *, ...), two(void);
extern int datum;
int main(void) { printf("%d %d\n", datum + two(), (int)((unsigned long)&datum % 64)); }
EOF
echo 'V1 { global: *; };' >map
for style in gnu sysv; do
    cc -shared -o libvalue.so value.o -Wl,-z,nosectionheader,--version-script=map,--hash-style=$style
    has 'Number of section headers: +0' readelf -h libvalue.so
    fails grep -aE 'debug_info|GCC:' libvalue.so
    link_c exe -no-pie main.o libvalue.so -Wl,-z,nosectionheader,-z,sectionheader
    has 'two@V1' nm -D exe
    prints '42 0' ./exe
done
cc -o bare -no-pie main.o libvalue.so -Wl,-z,nosectionheader
prints '42 0' ./bare
fails ld -r -o out.o main.o -z nosectionheader
ld -o small.so -shared value.o --version-script=map -z nosectionheader -z max-page-size=16
damage small.so -shared
