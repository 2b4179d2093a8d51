# A caller in another module has its own GOT in %ebx, and may pass arguments in every other register.
only_on i386
not_with bfd "gives out a PLT entry that needs %ebx"
not_with lld "gives out a PLT entry that needs %ebx"
shared libcaller.so <<<'int call(__attribute__((regparm(3))) int (*function)(int, int, int)) { return function(1, 2, 3); }'
compile address.s <<'EOF'
.globl address
address: call 1f
1:      pop %eax
        add $_GLOBAL_OFFSET_TABLE_+(.-1b), %eax
        lea function@GOTOFF(%eax), %eax
        ret
EOF
compile main.c -fPIE <<'EOF'
typedef __attribute__((regparm(3))) int Function(int, int, int);
int printf(const char *, ...), call(Function *);
static __attribute__((regparm(3))) int chosen(int a, int b, int c) { return 100 * a + 10 * b + c; }
static Function *resolve(void) { return chosen; }
Function function __attribute__((ifunc("resolve"))), *address(void), *in_data = function;
int main(void) { printf("%d %d %d %d\n", call(in_data), call(address()), function(4, 5, 6), in_data == address()); }
EOF
prints_in_every_kind '123 123 456 1' link_c main.o address.o libcaller.o
link_c exe -pie main.o address.o libcaller.so
prints '123 123 456 1' ./exe
link_c exe -pie main.o address.o libcaller.so -Wl,-z,ibt
prints '123 123 456 1' ./exe
