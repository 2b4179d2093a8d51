only_on x86_64
compile value.s <<'EOF'
.globl value
value:  movabs $number, %rax
        mov (%rax), %eax
        ret
.data
number: .long 42
EOF
compile_value_printer
link_c libvalue.so -shared value.o -Wl,-z,notext
has TEXTREL readelf -d libvalue.so
link_c exe main.o libvalue.so
prints 42 ./exe
fails cc -o libvalue.so -shared value.o -Wl,-z,text
veld_says value.o .text R_X86_64_64
