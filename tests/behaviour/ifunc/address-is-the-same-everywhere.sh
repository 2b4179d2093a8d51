only_on x86_64
not_with bfd "gives data the implementation's address"
compile function.c -fPIE <<'EOF'
static int chosen(void) { return 14; }
static void *resolve(void) { return chosen; }
int function(void) __attribute__((ifunc("resolve")));
EOF
compile direct.s <<<'.globl direct; direct: lea function(%rip), %rax; ret'
compile got.s -Wa,-mrelax-relocations=no <<<'.globl through_got; through_got: mov function@GOTPCREL(%rip), %rax; ret'
compile relaxable.s <<<'.globl relaxable; relaxable: mov function@GOTPCREL(%rip), %rax; ret'
compile main.c -fPIE <<'EOF'
typedef int Function(void);
int printf(const char *, ...);
Function function, *direct(void), *through_got(void), *relaxable(void), *in_data = function;
int main(void) {
    printf("%d %d %d %d\n", direct()() + through_got()() + in_data(), direct() == through_got(),
           direct() == relaxable(), direct() == in_data);
}
EOF
prints_in_every_kind '42 1 1 1' link_c main.o function.o direct.o got.o relaxable.o
