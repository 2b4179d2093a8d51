only_on x86_64 x32
not_with bfd "expects the descriptor in %rax"
load='mov %fs:(%rax), %eax'
# x32's resolver gives an offset of only 32 bits.
if on_target x32; then load='add %fs:0, %eax; mov (%rax), %eax'; fi
compile value.s <<EOF
.globl value
value:  push %rbx
        lea number@tlsdesc(%rip), %r9
        mov \$2, %ebx
        mov %r9, %rax
        call *number@tlscall(%rax)
        $load
        add %ebx, %eax
        pop %rbx
        ret
EOF
shared libnumber.so <<<'__thread int before = 1, number = 40;'
compile_value_printer
link_c libvalue.so -shared value.o libnumber.so
for inputs in 'value.o libnumber.o' 'value.o libnumber.so' 'libvalue.so libnumber.so'; do
    read -ra words <<<"$inputs"
    link_c exe main.o "${words[@]}"
    prints 42 ./exe
done
