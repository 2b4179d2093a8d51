# Pieces end at a terminator of the entry's size, and keep their alignment.
# tags: threaded
pieces() {
    cat <<EOF
.globl wide_$1, sixteen_$1, thirty_two_$1, aligned_$1
.section .rodata.str1.1,"aMS",%progbits,1
.asciz "$1"
.section .rodata.str4.4,"aMS",%progbits,4
.balign 4
.long $2, 0
wide_$1: .long 0x100, 0x1000000, 1, 0
.section .rodata.cst16,"aM",%progbits,16
.balign 16
.long $2, 0, 0, 0
sixteen_$1: .long 0, 0, 0, 16
.section .rodata.cst32,"aM",%progbits,32
.balign 32
thirty_two_$1: .long 0, 0, 0, 16, 0, 0, 0, 32
.section .rodata.str1.32,"aMS",%progbits,1
.balign 32
.asciz "pad $2"
.balign 32
aligned_$1: .asciz "aligned"
.section .rodata.cst8,"aM",%progbits,8
.section .rodata.str2.2,"aMS",%progbits,2
EOF
}
pieces a 1 | compile a.s
pieces b 2 | compile b.s
compile main.c -fPIE <<'EOF'
int printf(const char *, ...);
extern int wide_a[], wide_b[], sixteen_a[], sixteen_b[], thirty_two_a[], thirty_two_b[];
extern char aligned_a[], aligned_b[];
static int merged(void *a, void *b, int alignment) { return a == b && (unsigned long)b % alignment == 0; }
int main(void) {
    printf("%d%d%d%d ", merged(wide_a, wide_b, 4), merged(sixteen_a, sixteen_b, 16),
           merged(thirty_two_a, thirty_two_b, 32), merged(aligned_a, aligned_b, 32));
    printf("%x %d %d %s\n", wide_b[0] + wide_b[1] + wide_b[2] + wide_b[3], sixteen_b[3], thirty_two_b[7], aligned_b);
}
EOF
link_c exe main.o a.o b.o
prints '1111 1000101 16 32 aligned' ./exe
