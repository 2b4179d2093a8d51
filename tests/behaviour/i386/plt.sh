# Lazy binding through both kinds of PLT, with and without landing instructions.
only_on i386
compile value.c -fPIC -fno-builtin -fcf-protection=full <<'EOF'
int atoi(const char *);
long labs(long);
int value(void) { return atoi("40") + labs(-2); }
EOF
compile start.c -fno-pic -fno-builtin -fcf-protection=full <<'EOF'
int printf(const char *, ...), value(void);
void exit(int);
__attribute__((force_align_arg_pointer)) void _start(void) { printf("%d\n", value()); exit(0); }
EOF
link_c libvalue.so -shared -nostartfiles -Wl,-z,lazy value.o
link_c exe -no-pie -nostartfiles -Wl,-z,lazy start.o libvalue.so
prints 42 ./exe
has endbr32 objdump -d -j .plt.sec libvalue.so
has 'jmp +\*0x[0-9a-f]+\(%ebx\)' objdump -d -j .plt.sec libvalue.so
has 'jmp +\*0x[0-9a-f]+$' objdump -d -j .plt.sec exe

recompile value.c value.o -fPIC -fno-builtin -fcf-protection=none
recompile start.c start.o -fno-pic -fno-builtin -fcf-protection=none
link_c libvalue.so -shared -nostartfiles -Wl,-z,lazy value.o
link_c exe -no-pie -nostartfiles -Wl,-z,lazy start.o libvalue.so
prints 42 ./exe
lacks endbr32 objdump -d -j .plt exe libvalue.so
