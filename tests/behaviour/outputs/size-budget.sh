# A link that is over a budget fails, leaves no output, and names what is largest.
veld_only
compile big.c -fPIE <<'END'
const char huge_table[50000] = {1}, small_table[100] = {1};
int value(void) { return huge_table[0] + small_table[0]; }
END
compile_value_printer
link_c plain main.o big.o
size=$(stat -c %s plain) rodata=$(($(section_field plain .rodata size)))

silently cc -o fits main.o big.o -Xlinker "--size-budget=file=$size,.rodata=$rodata" -Wl,--size-budget=.text=1M
prints 2 ./fits
same_bytes plain fits

fails cc -o over main.o big.o -Wl,--size-budget=.rodata=$((rodata - 1))
says ".rodata is $rodata bytes, which is 1 over its budget" '50000 bytes: symbol huge_table in big.o' 'bytes: input big.o'
absent over
fails cc -o over main.o big.o -Wl,--size-budget=file=$((size - 1))
says "the output file is $size bytes" "$rodata bytes: section .rodata"
fails cc -o over main.o big.o -Wl,--size-budget=.rodata=48K
says 'budget of 49152'
absent over

has 'no section named .txet' cc -o typo main.o big.o -Wl,--size-budget=.txet=1
for value in .text .text= =1 .text=1X .text=-1 'file=1,' file=99999999999999999999 file=99999999999G; do
    fails ld big.o "--size-budget=$value"
    says 'invalid value for --size-budget'
done

veld_link main.o big.o --size-budget file=1M -o staged
fails veld_link main.o big.o --size-budget .text=10
says 'over its budget of 10'
