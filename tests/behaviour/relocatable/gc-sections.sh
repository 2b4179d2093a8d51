not_on ppc64 "under -r, descriptors keep all their functions"
compile a.c -g -fPIE -ffunction-sections -fdata-sections <<'END'
int missing(void), helper(void);
extern int __start_entries[];
static int ready;
__attribute__((constructor)) static void start(void) { ready = 10; }
int unused(void) { return missing(); }
int value(void) { return ready + helper() + __start_entries[0]; }
END
compile b.c -g -fPIE -ffunction-sections -fdata-sections <<'END'
__attribute__((section("entries"))) int entry = 2;
__attribute__((used, retain)) static int retained = 1;
int unused_data = 5;
int helper(void) { return 30; }
END
compile_value_printer
roots=(-u value)
if linker_is bfd; then roots+=(-u entry); fi # It does not follow __start_entries.
link_direct joined.o -r --gc-sections "${roots[@]}" a.o b.o
lacks unused nm joined.o
if ! linker_is bfd; then lacks missing nm joined.o; fi
has retained nm joined.o
link_c exe main.o joined.o -Wl,--gc-sections
prints 42 ./exe
has retained nm exe

fails ld -r --gc-sections -o rootless.o a.o b.o
says '-e or -u'

# Half a group would win over a whole one.
compile group.s <<'END'
.section .data.first,"awG",%progbits,pair,comdat
.globl first
first: .long 1
.section .data.second,"awG",%progbits,pair,comdat
.globl second
second: .long 2
.section .data.third,"awG",%progbits,lone,comdat
.globl third
third: .long 3
END
link_direct whole.o -r --gc-sections -u second group.o
has ' D first' nm whole.o
lacks 'third|lone' readelf -gs whole.o
