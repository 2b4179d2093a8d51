only_on x86_64
not_with lld "counts from the thread pointer in an executable's data too"
compile offsets.s <<'EOF'
.globl from_thread_pointer, from_module
from_thread_pointer: movabs $second@tpoff, %rax
    add %fs:0, %rax
    ret
.section .rodata
from_module: .quad second@dtpoff
.section .tdata,"awT"
.long 1
second: .long 42
EOF
compile main.c -fPIE <<'EOF'
int printf(const char *, ...), *from_thread_pointer(void);
extern const long from_module;
int main(void) { printf("%d %ld\n", *from_thread_pointer(), from_module); }
EOF
link_c exe main.o offsets.o
prints '42 4' ./exe
