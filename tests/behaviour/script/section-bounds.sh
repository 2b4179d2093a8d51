veld_only
compile main.c -fPIE <<'END'
int printf(const char *, ...);
extern char __start_text[], __stop_text[], __start_my_table[], __stop_my_table[], __start_dynamic[], _DYNAMIC[];
const char __stop_rodata[] = "own";
__attribute__((section(".my.table"), used)) static int table[3] = {1};
int main(void) {
    char *volatile dynamic = __start_dynamic;
    printf("%d %d %s\n", (int)(__stop_my_table - __start_my_table), dynamic == _DYNAMIC && __start_text < __stop_text, __stop_rodata);
}
END
fails cc -o exe main.o
for kind in -pie -no-pie; do
    link_c exe "$kind" main.o -Wl,--start-stop,--incremental
    prints '12 1 own' ./exe
    holds "$(address_of exe __start_text) == $(section_field exe .text address)"
    holds "$(address_of exe __stop_bss) == $(section_field exe .bss address) + $(section_field exe .bss size)"
done

# A ROM holds the data right after the constants, wherever the data is to run.
compile rom.c -fno-pic -fno-asynchronous-unwind-tables <<'END'
extern char __phys_start_data[], __phys_stop_data[];
const char text[] = "constant";
char data[] = "variable";
long _start(void) { return __phys_stop_data - __phys_start_data; }
END
flags=(rom.o --physical-image-base=0x80000 '--section-order==0x80000 TEXT RODATA =0x20000000 DATA BSS')
link_direct rom "${flags[@]}"
ld -o rom.bin "${flags[@]}" --oformat=binary
start=$(address_of rom __phys_start_data)
holds "$(section_field rom .data address) >= 0x20000000 && $(address_of rom __phys_start_text) == 0x80000"
holds "$start - $(address_of rom __phys_stop_rodata) < 0x1000"
same variable "$(tail -c "+$((start - 0x80000 + 1))" rom.bin | head -c 8)"

compile_hello
link_c exe -no-pie hello.o -Wl,--image-base=0x400000,--physical-image-base=0x9000000
prints hello ./exe
while read -r _ _ address load_address _; do
    holds "$load_address - $address == 0x9000000 - 0x400000"
done < <(readelf -l exe | grep LOAD)
