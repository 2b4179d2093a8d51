veld_only
compile main.c -fno-pic <<'END'
int printf(const char *, ...);
extern char early[], late[], _etext[], _edata[], _end[];
__thread int counter = 40;
int zeros[4096], data = 1;
__attribute__((section("boot"), noinline)) int first(void) { return ++counter + zeros[9] + data; }
__attribute__((constructor)) static void prepare(void) { zeros[9] = 100; }
int main(void) { code: printf("%d %d\n", first(), early < late && (char *)&&code < _etext && (char *)&data < _edata && (char *)zeros < _end); }
END
# ordered OUTPUT LIST ARG...
ordered() { link_c "$1" -no-pie main.o "-Wl,--section-order=$2" "${@:3}"; }
ends=--defsym=early=0,--defsym=late=1

ordered exe '=0x600000 EHDR RODATA =0x700000 !early boot %0x400 !late TEXT DATA BSS'
prints '142 1' ./exe
holds "$(section_field exe boot address) == 0x700000 && $(address_of exe early) == 0x700000"
holds "$(address_of exe late) == 0x700400 && $(section_field exe .rodata address) < 0x700000"
lacks ' RWE ' readelf -l exe
strip exe
prints '142 1' ./exe

# Kinds in an unusual order, with a standard section set apart.
ordered exe 'EHDR PHDR BSS DATA .rodata TEXT RODATA' "-Wl,$ends,-Map=map"
prints '142 1' ./exe
holds "$(section_field exe .bss address) < $(address_of exe data)"
holds "$(section_field exe .rodata address) < $(section_field exe .text address)"
holds "$(section_field exe .text address) < $(section_field exe .eh_frame address)"
lacks ' RWE ' readelf -l exe

ordered exe '=0x600000 EHDR RODATA =0x680000 PHDR TEXT DATA BSS' "-Wl,$ends"
holds "$(segment_field exe PHDR address) == 0x680000 && $(address_of exe __ehdr_start) == 0x600000"
has "^ +PHDR +$(printf 0x%06x "$(readelf -h exe | awk '/Start of program/ { print $5 }')") " readelf -l exe

succeeds ordered exe 'TEXT RODATA DATA BSS' "-Wl,$ends"
says 'neither EHDR nor PHDR'

# refuses LIST MESSAGE ARG...
refuses() {
    fails cc -o refused -no-pie main.o "-Wl,$ends,--section-order=$1" "${@:3}"
    says "$2"
    absent refused
}
refuses '=0x700000 EHDR RODATA =0x600000 TEXT DATA BSS' 'goes backward'
refuses 'EHDR TEXT RODATA DATA' "no place for section '.bss'"
refuses '=0x600010 EHDR TEXT RODATA DATA BSS' 'must start a page'
refuses 'TEXT EHDR' 'EHDR before all else'
refuses 'TEXT TEXT' 'only once'
refuses '%3' 'power of two'
refuses '=low' 'a number'
refuses '' 'a list of sections'
echo 'SECTIONS { .text : { *(.text) } }' >script
refuses TEXT 'cannot be used with a script' -T script
