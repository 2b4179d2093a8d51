# A program with no C library starts at _start, or where -e says.
only_on x86_64
compile start.s <<'EOF'
.globl _start, other
_start: mov $60, %eax
        mov status(%rip), %edi
        syscall
other:  mov $60, %eax
        mov $7, %edi
        syscall
.data
status: .long 0
EOF
link_direct exe start.o
prints '' ./exe
link_direct exe -e other start.o
same 7 "$(./exe || echo $?)"
