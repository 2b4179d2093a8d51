# A script joins, sorts and drops sections, and defines symbols, as a kernel module's does.
compile a.c -fPIE -ffunction-sections <<'END'
__attribute__((section(".table.2"))) int two = 2;
__attribute__((section(".scrap"))) int scrap = 9;
extern int table_start[], table_end[], marker;
int value(void) { return marker + 100 * (table_end - table_start) + 10 * table_start[0] + table_start[1]; }
END
compile b.c -fPIE <<<'__attribute__((section(".table.1"))) int one = 1; __attribute__((section(".other"))) int other = 1;'
cat >module.ld <<'END'
SECTIONS {
    /DISCARD/ : { *(.scrap) }
    .text : { *(.text .text.*) }
    .table : ALIGN(16) { marker = .; LONG(7000) . = ALIGN(16); table_start = .; *(SORT(.table.*)) table_end = .; }
    .unused : { *(.nothing) }
}
END
compile_value_printer
link_direct joined.o -r -T module.ld a.o b.o
lacks '\.text\.value|\.scrap|\.unused' readelf -S joined.o
has '\.other' readelf -S joined.o
holds "$(address_of joined.o table_end) - $(address_of joined.o marker) == 24"
link_c exe main.o joined.o
prints 7212 ./exe

compile user.c -fPIE <<<'static int gone __attribute__((section(".scrap"))) = 1; int *use(void) { return &gone; }'
fails ld -r -T module.ld -o bad.o user.o
says discarded

# The rest of the language works too.
echo 'SECTIONS { .table : SUBALIGN(64) { *(.table.*) } } INSERT AFTER .data;' >insert.ld
link_direct inserted.o -r -T insert.ld a.o b.o
holds "$(address_of inserted.o one) - $(address_of inserted.o two) == 64"
fails ld -r -T module.ld --orphan-handling=error -o bad.o a.o b.o
says .other
