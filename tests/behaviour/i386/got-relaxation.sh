only_on i386
not_with lld "does not relax GOT32X"
compile value.s <<'EOF'
.globl value
value:  push %ebx
        call 1f
1:      pop %ebx
        add $_GLOBAL_OFFSET_TABLE_+(.-1b), %ebx
        call *twenty@GOT(%ebx)
        mov number@GOT(%ebx), %ecx
        add (%ecx), %eax
        mov %ebx, %edx
        pop %ebx
        jmp *plus_two@GOT(%edx)
.globl plus_two
plus_two: add $2, %eax
        ret
EOF
compile parts.c -fPIE <<<'int number = 20; int twenty(void) { return 20; }'
compile_value_printer
prints_in_every_kind 42 link_c main.o value.o parts.o
has 'lea .*\(%ebx\),%ecx' objdump --disassemble=value exe-pie
has 'mov +[$]0x[0-9a-f]+,%ecx' objdump --disassemble=value exe-no-pie
lacks '(call|jmp) +\*' objdump --disassemble=value exe-pie
link_c exe -pie main.o value.o parts.o -Wl,--no-relax
prints 42 ./exe
if linker_is veld; then has 'call +\*' objdump --disassemble=value exe; fi

# Symbols that another module may replace keep their entries.
link_c libvalue.so -shared value.o parts.o
link_c exe main.o libvalue.so
prints 42 ./exe
has 'jmp +\*' objdump --disassemble=value libvalue.so
