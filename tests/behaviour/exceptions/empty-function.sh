# A frame description of no length shares its address with the next function, and must not hide it.
only_on x86_64
not_with lld "keeps the first description at an address"
compile middle.s <<'EOF'
.section .text.1,"ax"
.cfi_startproc
.cfi_endproc
.section .text.3,"ax"
.section .text.2,"ax"
.globl middle
middle: .cfi_startproc
        push %rax
        .cfi_def_cfa_offset 16
        call thrower
        pop %rax
        ret
        .cfi_endproc
.section .text.3,"ax"
.cfi_startproc
.cfi_endproc
EOF
compile value.cc -fPIE <<'EOF'
extern "C" void middle();
extern "C" void thrower() { throw 42; }
extern "C" int value() { try { middle(); } catch (int thrown) { return thrown; } return 0; }
EOF
compile_value_printer
link_cxx exe main.o middle.o value.o
prints 42 ./exe
