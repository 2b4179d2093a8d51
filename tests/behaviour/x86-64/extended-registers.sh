# Few processors run APX code, so each relaxed instruction is compared with the one written out by hand.
only_on x86_64
needs clang-22
not_with bfd "may be too old for APX"
# code_of NAME <INSTRUCTIONS: links them, and leaves the code in NAME.bin.
code_of() {
    { printf '%s\n' '.data; .zero 8; word: .quad 0' '.section .tbss,"awT"; own: .zero 24' '.text; .globl _start; _start:' &&
        cat; } >"$1.s"
    clang-22 -c "$1.s"
    link_direct "$1" "$1.o" -Ttext=0x1000000 -Tdata=0x2000000
    objcopy -O binary -j .text "$1" "$1.bin"
}
code_of relaxed <<'EOF'
mov word@GOTPCREL(%rip), %r16
mov word@GOTPCREL(%rip), %r31
mov own@gottpoff(%rip), %r17
mov own@gottpoff(%rip), %r30
add own@gottpoff(%rip), %r25
lea own@tlsdesc(%rip), %r20
EOF
code_of expected <<'EOF'
lea word(%rip), %r16
lea word(%rip), %r31
movq $own@tpoff, %r17
movq $own@tpoff, %r30
addq $own@tpoff, %r25
movq $own@tpoff, %r20
EOF
same_bytes expected.bin relaxed.bin
