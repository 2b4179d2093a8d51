# INSERT adds to the default layout, and its rules come before the default's.
compile main.c -fPIE <<'EOF'
int printf(const char *, ...);
extern const int table_start[], table_end[];
__attribute__((section(".rodata.table.2"), used)) static const int second = 2;
__attribute__((section(".rodata.table.1"), used)) static const int first = 1;
__attribute__((section(".early"))) int early = 5;
int ordinary = 1;
int main(void) {
    for (const int *entry = table_start; entry != table_end; entry++) printf("%d ", *entry);
    printf("%d\n", ++*(volatile int *)&early + ordinary);
}
EOF
cat >extra.ld <<'EOF'
SECTIONS { .table : { table_start = .; KEEP(*(SORT(.rodata.table.*))) table_end = .; } } INSERT AFTER .rodata;
SECTIONS { .early : { *(.early) } } INSERT BEFORE .data;
EOF
prints_in_every_kind '1 2 7' link_c main.o -T extra.ld -Wl,--gc-sections
holds "$(section_field exe-pie .table address) > $(section_field exe-pie .rodata address)"
holds "$(section_field exe-pie .early address) < $(section_field exe-pie .data address)"

echo 'SECTIONS { .early : { *(.early) } } INSERT AFTER .nowhere;' >lost.ld
fails cc -o exe main.o -T lost.ld
says .nowhere

if linker_is veld; then
    link_c exe main.o -T extra.ld -Wl,-z,relro,-z,now
    prints '1 2 7' ./exe
fi
