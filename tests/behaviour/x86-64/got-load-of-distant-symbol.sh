# A load whose target is out of a displacement's reach keeps its GOT entry.
only_on x86_64
not_with bfd "gives up"
compile loads.s <<'EOF'
.globl load_far, load_absolute
load_far:       mov far@GOTPCREL(%rip), %rax
                ret
load_absolute:  mov absolute@GOTPCREL(%rip), %rax
                ret
EOF
compile far.s <<'EOF'
.globl far, absolute
absolute = 0x123456789a
.section .lbss,"awl",@nobits
.zero 0x90000000
far: .zero 8
.data
.globl far_pointer
far_pointer: .quad far
EOF
compile main.c -fPIE <<'EOF'
int printf(const char *, ...);
extern void *load_far(void), *load_absolute(void), *far_pointer;
int main(void) { printf("%d %p\n", load_far() == far_pointer, load_absolute()); }
EOF
for kind in -pie -no-pie; do
    link_c exe "$kind" main.o loads.o far.o
    prints '1 0x123456789a' ./exe
done
