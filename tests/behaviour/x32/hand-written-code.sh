# Pointers in 8-byte fields, and initial-exec loads of both widths, with a prefix and without.
only_on x32
{
    cat <<'END'
        .data
wide:   .quad own + 4, imported + 4, absolute - 8
own:    .long 0, 1
        .text
        .globl value
value:  mov wide(%rip), %rax; mov (%rax), %eax
        mov wide+8(%rip), %rcx; add (%rcx), %eax
        mov wide+16(%rip), %rcx; sar $32, %rcx; sub %ecx, %eax
        # With no prefix, after an instruction whose last byte looks like one.
        mov $0x44, %dl
        .byte 0x8b, 0x0d; .reloc ., R_X86_64_GOTTPOFF, number - 4; .long 0
        movslq %ecx, %rcx; add %fs:(%rcx), %eax
        movzbl %dl, %edx; add %edx, %eax
END
    for pair in rcx:ecx r8:r8d; do
        echo "mov number@gottpoff(%rip), %${pair%:*}; add %fs:(%${pair%:*}), %eax"
        echo "mov %fs:0, %${pair#*:}; add number@gottpoff(%rip), %${pair#*:}; add (%${pair%:*}), %eax"
    done
    echo ret
} | compile value.s
compile number.c -fPIE <<<'__thread int before = 1, number = 3;'
shared libimported.so <<<'int imported[] = {0, 15};'
compile_value_printer
veld_only
for kind in -pie -no-pie; do
    link_c exe $kind main.o value.o number.o libimported.so -Wl,--defsym=absolute=0
    prints 100 ./exe
done
"$LINKER" link --target x86_64-linux-gnux32 main.o value.o number.o libimported.o --link-arg --defsym=absolute=0 -o staged
prints 100 ./staged
