# Symbols stay open for the next link: undefined, weak, hidden and common ones.
compile a.c -fPIE -fcommon <<'END'
char space[4];
__attribute__((visibility("hidden"))) int hidden(void) { return 1; }
__attribute__((weak)) int replaceable(void) { return 0; }
__attribute__((weak)) int optional(void), wanted(void);
int value(void) { return replaceable() + (optional ? 1000 : 0) + wanted() + space[0]; }
END
compile b.c -fPIE -fcommon <<'END'
_Alignas(64) char space[100];
__attribute__((visibility("hidden"))) int elsewhere(void);
int wanted(void);
int other(void) { return wanted() + elsewhere(); }
END
compile rest.c -fPIE <<'END'
int hidden(void);
int replaceable(void) { return 40; }
int wanted(void) { return 1 + hidden(); }
int elsewhere(void) { return 0; }
END
compile_value_printer

link_direct joined.o -r a.o b.o -u asked_for --defsym number=0x1234 --defsym alias=other
has 'GLOBAL +HIDDEN +[0-9]+ hidden' readelf -s joined.o
has 'GLOBAL +HIDDEN +UND elsewhere' readelf -s joined.o
has 'WEAK +DEFAULT +UND optional' readelf -s joined.o
has 'GLOBAL +DEFAULT +UND wanted' readelf -s joined.o
has 'GLOBAL +DEFAULT +UND asked_for' readelf -s joined.o
has '0040 +100 OBJECT +GLOBAL +DEFAULT +COM space' readelf -s joined.o
has '1234 A number' nm joined.o
has ' T alias' nm joined.o
same "$(address_of joined.o other)" "$(address_of joined.o alias)"
lacks '_end|__bss_start|__dso_handle' nm joined.o
link_c exe main.o joined.o rest.o
prints 42 ./exe

link_direct allocated.o -r -d a.o b.o
has '0064 B space' nm -S allocated.o
link_c exe main.o allocated.o rest.o
prints 42 ./exe

fails ld -r -o twice.o a.o a.o
says value
absent twice.o
