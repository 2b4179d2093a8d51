# Loads of a thread offset in every form and register. value() counts those that find the variable.
only_on i386
not_with lld "lacks R_386_TLS_IE_32"
# sequences FORM...: each is code for the register R.
sequences() {
    echo '.globl value; .type value, @function; value: push %ebx; push %esi; push %edi; push %ebp'
    echo "call 1f; 1: pop %ebx; add \$_GLOBAL_OFFSET_TABLE_+(.-1b), %ebx; push \$0"
    for register in eax ecx edx esi edi ebp; do
        for form; do echo "${form//REG/%$register}; cmpl \$7, (%$register); jne 2f; incl (%esp)"; done
    done
    echo '2: pop %eax; pop %ebp; pop %edi; pop %esi; pop %ebx; ret'
}
sequences 'mov x@gotntpoff(%ebx), REG; add %gs:0, REG' 'mov %gs:0, REG; add x@gotntpoff(%ebx), REG' \
    'mov x@gottpoff(%ebx), REG; neg REG; add %gs:0, REG' 'mov %gs:0, REG; sub x@gottpoff(%ebx), REG' |
    compile pic.s
sequences 'mov x@indntpoff, REG; add %gs:0, REG' 'mov %gs:0, REG; add x@indntpoff, REG' | compile absolute.s
sequences 'mov %gs:0, REG; lea x@ntpoff(REG), REG' "mov %gs:0, REG; sub \$x@tpoff, REG" | compile local.s
shared libx.so <<<'__thread int before = 1, x = 7, after = 2;'
compile_value_printer

prints_in_every_kind 24 link_c main.o pic.o libx.o
lacks '\(%ebx\)' objdump --disassemble=value exe-pie
prints_in_every_kind 12 link_c main.o local.o libx.o
link_c exe -no-pie main.o absolute.o libx.o
prints 12 ./exe
lacks TLS readelf -r exe

link_c exe main.o pic.o libx.so
prints 24 ./exe
link_c exe -no-pie main.o absolute.o libx.so
prints 12 ./exe

echo '{ global: value; local: *; };' >hide-x
for options in -shared -Wl,--version-script=hide-x; do
    link_c libvalue.so -shared "$options" pic.o libx.o
    has STATIC_TLS readelf -d libvalue.so
    link_c exe main.o libvalue.so
    prints 24 ./exe
done
