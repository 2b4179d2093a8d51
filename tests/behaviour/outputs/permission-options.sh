veld_only
compile_start
echo '.section .note.GNU-stack, "x"' >asks.s
cc -c asks.s

has 'asks.o requires executable stack' ld -o exe start.o asks.o -z noexecstack -z execstack-if-needed
has 'GNU_STACK.* RWE' readelf -l exe
silently ld -o exe start.o asks.o --no-warn-execstack --error-execstack
silently ld -o exe start.o asks.o -z noexecstack --error-execstack
fails ld -o exe start.o asks.o --error-execstack
has warning: ld -o exe start.o asks.o --error-execstack --no-error-execstack
has 'execstack makes' ld -o exe start.o -z execstack --warn-execstack
silently ld -o exe start.o -z execstack --warn-execstack --warn-execstack-objects
link_direct exe start.o -z nognustack
lacks GNU_STACK readelf -l exe

silently ld -o exe start.o -N
silently ld -o exe start.o --warn-rwx-segments
has 'warning: .*RWX permissions' ld -o exe start.o -N --warn-rwx-segments
fails ld -o exe start.o -N --error-rwx-segments
silently ld -o exe start.o -N --error-rwx-segments --no-warn-rwx-segments
silently ld -o exe start.o -N --error-rwx-segments --no-error-rwx-segments

only_on x86_64
compile_hello
link_c exe hello.o -Wl,--execute-only
has 'LOAD.*0x[0-9a-f]+   E ' readelf -l exe
prints hello ./exe
link_c exe hello.o -Wl,--execute-only,--no-execute-only
has 'LOAD.* R E ' readelf -l exe
fails ld -o exe start.o --execute-only -z noseparate-code

compile both.c -fPIC <<'EOF'
static void real(void) {}
static void *choose(void) { return real; }
static void chosen(void) __attribute__((ifunc("choose")));
void call(void) { chosen(); }
__asm__(".text\n.quad call");
EOF
has 'IFUNCs and text relocations' ld -shared -o lib.so both.o -z notext --warn-ifunc-textrel
silently ld -shared -o lib.so both.o -z notext --warn-ifunc-textrel --no-warn-ifunc-textrel
