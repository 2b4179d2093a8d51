# Objects with overlapping sets of strings, enough of them to be shared out among threads.
# tags: threaded
for part in 0 1 2 3; do
    awk -v part=$part 'BEGIN {
        print ".section .rodata.str1.1,\"aMS\",%progbits,1"
        for (i = 0; i < 6000; i++) printf ".L%d: .asciz \"%d\"\n", i, part * 3000 + i
        printf ".data\n.balign 8\n.globl table%d\ntable%d:\n", part, part
        for (i = 0; i < 6000; i++) printf ".dc.a .L%d\n", i
    }' | compile part$part.s
done
compile value.c -fPIE <<'EOF'
int atoi(const char *);
extern char *table0[], *table1[], *table2[], *table3[];
int value(void) {
    char **tables[] = {table0, table1, table2, table3};
    int wrong = 0;
    for (int part = 0; part < 4; part++)
        for (int i = 0; i < 6000; i++)
            wrong += atoi(tables[part][i]) != part * 3000 + i || (part && i < 3000 && tables[part][i] != tables[part - 1][i + 3000]);
    return wrong;
}
EOF
compile_value_printer
link_c exe main.o value.o part?.o
prints 0 ./exe
