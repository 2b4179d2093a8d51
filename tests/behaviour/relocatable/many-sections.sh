# tags: slow threaded
# Past 65,280 sections, indices no longer fit the ELF header or a symbol. The bytes are the same on any threads.
awk 'BEGIN {
    for (i = 0; i < 66000; i++) printf ".section .data.n%d,\"aw\"\nlocal%d: .long %d\n", i, i, i
    print ".section .data.last,\"awG\",%progbits,signature,comdat\n.globl last\nlast: .dc.a local65999"
}' | compile many.s
compile value.c -fPIE <<<'extern int *last; int value(void) { return *last; }'
compile_value_printer
link_direct joined.o -r value.o many.o
has 'Number of section headers: +0 \(660' readelf -h joined.o
has '\[signature\] contains 2' readelf -g joined.o
link_c exe main.o joined.o
prints 65999 ./exe
if linker_is veld; then
    for threads in 1 4; do
        link_direct again.o -r value.o many.o --threads=$threads
        same_bytes joined.o again.o
    done
fi
