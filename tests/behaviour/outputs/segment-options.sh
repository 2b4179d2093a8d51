veld_only
compile_hello
for relro in relro norelro; do
    link_c exe hello.o -Wl,-z,separate-loadable-segments -z $relro
    prints hello ./exe
    for offset in $(readelf -l exe | awk '$1 == "LOAD" { print $2 }'); do holds "$offset % 4096 == 0"; done
done

link_c exe hello.o -Wl,--spare-program-headers=3
same 3 "$(readelf -l exe | grep -c '^ *NULL')"
prints hello ./exe

compile where.c -fPIE <<<'int printf(const char *, ...); extern char __executable_start[]; int main(void) { printf("%p\n", __executable_start); }'
link_c exe -pie where.o -Wl,-Ttext-segment=0x9000000
prints 0x9000000 ./exe

only_on x86_64
compile large.c -mcmodel=medium <<<'const char table[1 << 17] = {42}; int value(void) { return *(const volatile char *)table; }'
compile_value_printer
link_c exe main.o large.o -Wl,-z,nolrodata-after-bss
holds "$(address_of exe table) < $(address_of exe value)"
prints 42 ./exe
link_c exe main.o large.o -Wl,-z,nolrodata-after-bss,-z,lrodata-after-bss
holds "$(address_of exe table) > $(section_field exe .bss address)"
