compile value.c -fPIE -O1 <<'EOF'
static volatile int local_data[3] = {42};
__attribute__((weak)) int weak_data;
__thread int first_tls = 1;
int value(void) { return local_data[0] + __builtin_puts("a literal") * 0; }
EOF
recompile value.c labels.o -fPIE -O1 -Wa,--keep-locals
compile_value_printer
link_c exe main.o value.o
has ' T main$' nm exe
has ' 12 OBJECT +LOCAL .* local_data' readelf -s exe
has 'OBJECT +WEAK .* weak_data' readelf -s exe
has ': 0+ +4 TLS +GLOBAL .* first_tls' readelf -s exe
has 'FILE +LOCAL .* value.c' readelf -s exe
has ' U puts' nm exe
lacks Warning readelf -a exe

link_c exe main.o labels.o
if linker_is veld; then lacks ' \.L' readelf -s exe; fi
link_c exe main.o labels.o -Wl,--discard-none,--discard-locals
lacks ' \.L' nm exe
has local_data nm exe
link_c exe main.o value.o -Wl,--discard-all
lacks local_data nm exe
has ' T main$' nm exe
