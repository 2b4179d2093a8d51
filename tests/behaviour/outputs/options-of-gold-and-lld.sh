veld_only
compile main.c -g -gpubnames <<'END'
int puts(const char *);
__attribute__((section(".text.plain"))) void plain(void) {}
__attribute__((section(".text.unlikely.rare"))) void rare(void) {}
int main(void) { puts("hello"); }
END
link_c exe main.o -Wl,--no-text-reorder,--text-reorder
holds "$(address_of exe rare) < $(address_of exe plain)"
has '\.debug_pubnames' readelf -S exe
link_c exe main.o -Wl,--no-text-reorder,--strip-debug-gdb,-z,separate-code,--rosegment-gap=0x100000,--incremental
prints hello ./exe
holds "$(address_of exe rare) > $(address_of exe plain)"
holds "$(section_field exe .rodata address) - $(section_field exe .text address) > 0x100000"
lacks '\.debug_(pub|aranges)' readelf -S exe
has '\.debug_info' readelf -S exe

link_c exe main.o -Wl,-z,wxneeded,-z,nobtcfi,-z,call-nop=prefix-addr
prints hello ./exe
has 'OPENBSD_WXNEED|LOOS\+0x5a3dbe7' readelf -l exe
has 'OPENBSD_NOBTCFI|LOOS\+0x5a3dbe8' readelf -l exe
fails cc -o exe main.o -Wl,-z,call-nop=suffix-nop
says 'unsupported option'
