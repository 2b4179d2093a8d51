# With no register to add it to, x@GOT is the entry's address, which only a fixed image can hold.
only_on i386
compile value.s <<'EOF'
.globl value
value:  pushl text@GOT
        call atoi_of_pointer
        pop %ecx
        mov number@GOT, %ecx
        add (%ecx), %eax
        ret
atoi_of_pointer:
        pushl 4(%esp)
        call *atoi@GOT
        pop %ecx
        ret
.data
.globl text, number
text:   .asciz "40"
number: .long 2
EOF
recompile value.s plain.o -Wa,-mrelax-relocations=no
compile_value_printer
for object in value.o plain.o; do
    for kind in -no-pie -static; do
        link_c exe "$kind" main.o "$object"
        prints 42 ./exe
    done
    not_with lld "does not check"
    fails cc -shared -o lib.so "$object"
    says R_386_GOT32
done
