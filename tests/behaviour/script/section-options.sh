veld_only
compile_value_printer
compile one.c -fPIE <<'EOF'
#define IN(name) __attribute__((section(name)))
IN(".data.own") int a = 30;
IN("orphan") int b = 10;
IN("zeros") int z[5000] = {0};
IN(".needless") int unused = 1;
extern int c, d;
IN(".text.hot.one") int hot(void) { return a + b + z[9]++; }
IN(".text.split.one") int value(void) { return hot() + c + d; }
EOF
compile two.c -fPIE <<<'__attribute__((section(".data.own"))) int c = 1; __attribute__((section("orphan"))) int d = 1;'

# sections NAME OPTIONS: links and runs, and prints how many output sections have that name.
sections() {
    link_c exe main.o one.o two.o "-Wl,$2"
    prints 42 ./exe
    readelf -S exe | awk -v name=" $1 " 'index($0, name) { count++ } END { print count + 0 }'
}
same 2 "$(sections .data.own --unique='*.own')"
same 1 "$(sections orphan --unique='*.own')"
same 2 "$(sections orphan --unique)"
same 0 "$(sections .needless --discard-section=.needless)"
same 1 "$(sections .needless --discard-section=.needless,--no-discard-section=.needless)"
same 1 "$(sections .text.hot -z,keep-text-section-prefix)"
holds "$(address_of exe value) == $(section_field exe .text.split address)"
same 0 "$(sections .text.hot -z,keep-text-section-prefix,-z,nokeep-text-section-prefix)"
same 1 "$(sections zeros --zero-to-bss)"
has ' zeros +NOBITS' readelf -S exe
same 1 "$(sections orphan --section-align=orphan=0x800)"
holds "$(address_of exe b) % 0x800 == 0"
fails ld -o exe one.o --section-align=orphan=3
says 'power of 2'

ld -r -o apart.o one.o two.o --unique=orphan
same 2 "$(readelf -S apart.o | grep -c ' orphan ')"
ld -r -o joined.o one.o two.o --relocatable-merge-sections
lacks '\.text\.hot|\.data\.own' readelf -S joined.o
link_c exe main.o joined.o
prints 42 ./exe

compile_start
echo 'SECTIONS { . = 0x10000; .text : { *(.text*) } . = 0x20001; orphan : { *(orphan) } }' >script
has 'start of section orphan changed by [13]' ld -o exe start.o two.o -T script --warn-section-align

compile old.c -fPIE <<<'static void f(void) {} __attribute__((section(".ctors"), used)) static void (*p)(void) = f;'
link_direct exe start.o old.o --no-ctors-in-init-array
holds "$(address_of exe p) == $(section_field exe .ctors address)"
link_direct exe start.o old.o --no-ctors-in-init-array --ctors-in-init-array
lacks '\.ctors' readelf -S exe
