# Every general- and local-dynamic sequence, for a variable of the executable and for one of a library.
only_on i386
not_with lld "does not know every sequence"
compile sequences.s <<'EOF'
.macro function name, got
.globl \name
.type \name, @function
\name:  push %ebx
        push %esi
        push %esi
        call 1f
1:      pop \got
        add $_GLOBAL_OFFSET_TABLE_+(.-1b), \got
.endm
.macro finish
        mov (%eax), %eax
        pop %esi
        pop %esi
        pop %ebx
        ret
.endm
function with_index, %ebx
        lea shared@tlsgd(,%ebx,1), %eax
        call ___tls_get_addr@PLT
        finish
function with_nop, %ebx
        lea shared@tlsgd(%ebx), %eax
        call ___tls_get_addr@PLT
        nop
        finish
function through_got, %esi
        lea shared@tlsgd(%esi), %eax
        call *___tls_get_addr@GOT(%esi)
        finish
function descriptor, %ebx
        lea shared@tlsdesc(%ebx), %eax
        call *shared@tlscall(%eax)
        add %gs:0, %eax
        finish
function module, %ebx
        lea own@tlsldm(%ebx), %eax
        call ___tls_get_addr@PLT
        lea own@dtpoff(%eax), %eax
        finish
function module_through_got, %esi
        lea own@tlsldm(%esi), %eax
        call *___tls_get_addr@GOT(%esi)
        lea own@dtpoff+4(%eax), %eax
        finish
function module_descriptor, %ebx
        lea _TLS_MODULE_BASE_@tlsdesc(%ebx), %eax
        call *_TLS_MODULE_BASE_@tlscall(%eax)
        add %gs:0, %eax
        lea own@dtpoff(%eax), %eax
        finish
function own_descriptor, %ebx
        lea second@tlsdesc(%ebx), %eax
        call *second@tlscall(%eax)
        add %gs:0, %eax
        finish
.section .tdata, "awT", @progbits
        .long 0
own:    .long 5
second: .long 6
EOF
compile main.c -fPIE <<'EOF'
int printf(const char *, ...), with_index(void), with_nop(void), through_got(void), descriptor(void),
    module(void), module_through_got(void), module_descriptor(void), own_descriptor(void);
int main(void) {
    printf("%d%d%d%d %d%d%d%d\n", with_index(), with_nop(), through_got(), descriptor(), module(),
           module_through_got(), module_descriptor(), own_descriptor());
}
EOF
shared libvariable.so <<<'__thread int padding = 1, shared = 7;'

prints_in_every_kind '7777 5656' link_c main.o sequences.o libvariable.o
lacks TLS readelf -r exe-pie

link_c exe main.o sequences.o libvariable.so
prints '7777 5656' ./exe
has 'R_386_TLS_TPOFF.* shared' readelf -r exe
lacks 'DTPMOD|TLS_DESC' readelf -r exe

link_c libsequences.so -shared sequences.o libvariable.so
link_c exe main.o libsequences.so libvariable.so
prints '7777 5656' ./exe
has R_386_TLS_DTPMOD32 readelf -r libsequences.so
has R_386_TLS_DESC readelf -r libsequences.so
