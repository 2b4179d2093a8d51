# Each operation with a GOT entry gives the same result and flags as with the address itself.
only_on i386
{
    echo '.globl value; value: push %ebx; push %esi; call 1f; 1: pop %ebx'
    echo "add \$_GLOBAL_OFFSET_TABLE_+(.-1b), %ebx; lea number@GOTOFF(%ebx), %esi; xor %eax, %eax"
    for operation in add or adc sbb and sub xor cmp test; do
        echo "mov \$0x7f5a0ff3, %ecx; mov %ecx, %edx"
        echo "stc; $operation number@GOT(%ebx), %ecx; pushf"
        echo "stc; $operation %esi, %edx; pushf"
        echo 'cmp %ecx, %edx; pop %ecx; pop %edx; jne 2f; cmp %ecx, %edx; jne 2f; inc %eax'
    done
    echo '2: pop %esi; pop %ebx; ret; .data; .globl number; number: .long 0'
} | compile value.s
compile_value_printer
prints_in_every_kind 9 link_c main.o value.o
if ! linker_is lld; then same 1 "$(objdump --disassemble=value exe-no-pie | grep -c '(%ebx)')"; fi
