# An input section is loaded and protected as its output section is, whatever its own flags say.
veld_only
compile table.s <<'EOF'
.section .table,""
.globl table
.balign 8
table: .dc.a number
EOF
compile number.c -fPIE -fdata-sections <<<'int number = 42;'
compile value.c -fPIC <<<'extern int *table; int value(void) { return *table; }'
compile loaded.s <<<'.section .table.head,"aw"; .long 0'
compile_value_printer
echo 'SECTIONS { .table : { KEEP(*(.table.head)) KEEP(*(.table)) } } INSERT AFTER .data;' >loaded.ld
link_c exe -pie main.o value.o table.o loaded.o number.o -T loaded.ld -Wl,--gc-sections
prints 42 ./exe
fails cc -o exe -pie main.o value.o table.o loaded.o -T loaded.ld
says number

needs_glibc "whose loader cannot write to the constants of a program"
compile pointer.c -fPIE <<<'extern int number; __attribute__((section("pointers"))) int *table = &number;'
for rules in '*(pointers)' ''; do
    echo "SECTIONS { pointers (READONLY) : { $rules } } INSERT AFTER .rodata;" >constant.ld
    link_c exe -pie main.o value.o pointer.o number.o -T constant.ld -Wl,-z,notext
    has TEXTREL readelf -d exe
    prints 42 ./exe
done
