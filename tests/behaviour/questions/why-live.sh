veld_only
not_on ppc64 "reports name a function's descriptor, not its code"
not_on "arm s390x ppc64le m68k riscv32" "its start-up file gives _start no size"
compile main.c -fPIE -ffunction-sections -fdata-sections <<'END'
int puts(const char *), neighbour(void);
extern char __start_table[];
static int leaf(void) { return puts(__start_table); }
int far(void) { return leaf(); }
int middle(void) { return far(); }
int main(void) { return middle() + leaf() + neighbour(); }
int unused(void) { return 0; }
int entry __attribute__((section("table")));
int from_constructor(void) { return 1; }
__attribute__((constructor)) static void early(void) { from_constructor(); }
int forced, exported;
END
compile lump.cc -fPIE <<<'extern "C" int neighbour() { return 0; } int passenger(int n) { return n; }'
why() {
    cc main.o lump.o -Wl,--gc-sections,-u,forced,--export-dynamic-symbol=exported -Xlinker --why-live="$1" |
        sed 's|/.*crt1\.o|crt1.o|; s/^>>> //' | paste -sd '|'
}

from_main='referenced by: main.o:(main)|referenced by: crt1.o:(_start) (entry point)'
same "live symbol: main.o:(far)|referenced by: main.o:(middle)|$from_main" "$(why far)"
same "live symbol: main.o:(leaf)|$from_main" "$(why 'le?f')"
same "live symbol: lump.o:(passenger(int))|in the same section as: neighbour|$from_main" "$(why 'passenger*')"
same "live symbol: main.o:(entry)|bounded by: __start_table|referenced by: main.o:(leaf)|$from_main" "$(why entry)"
has 'libc.so.6:\(puts\)\|referenced by: main.o:\(leaf\)' why puts
has 'main.o:\(early\)\|referenced by: main.o:\(.init_array\) \(runs at start-up\)$' why from_constructor
same 'live symbol: main.o:(forced) (--undefined)' "$(why forced)"
same 'live symbol: main.o:(exported) (exported)' "$(why exported)"
same 'dead symbol: main.o:(unused)' "$(why unused)"
same 'no symbol matches absent' "$(why absent)"
has 'nothing is collected without --gc-sections' cc main.o lump.o -Wl,--why-live=unused
