# The last value that fits each field links, and the next one is an error.
only_on x86_64
check() {
    compile use.s <<<".globl _start; _start: .reloc ., R_X86_64_$1, target; .quad 0"
    link_direct exe use.o "--defsym=target=$2"
    fails ld -o exe use.o "--defsym=target=$3"
    says use.o .text "R_X86_64_$1" target
    veld_says 'out of range'
}
check 8 0xff 0x100
check 16 0xffff 0x10000
check 32 0xffffffff 0x100000000
check 32 0 0xffffffffffffffff
check 32S 0x7fffffff 0x80000000
check 32S 0xffffffff80000000 0xffffffff7fffffff

link_direct exe use.o --defsym=target=0
here=$(address_of exe _start)
hex() { printf '%#x' "$(($1))"; }
check PC8 "$(hex "$here + 0x7f")" "$(hex "$here + 0x100")"
check PC16 "$(hex "$here - 0x8000")" "$(hex "$here - 0x10001")"
check PC32 "$(hex "$here + 0x7fffffff")" "$(hex "$here + 0x80000000")"
check PLT32 "$(hex "$here - 0x80000000")" "$(hex "$here - 0x80000001")"
