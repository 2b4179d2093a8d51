# What a patch must mind on AArch64: the reach of instructions, the PLT's conventions, and erratum veneers.
only_on aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
compile_value_printer -g

# An untouched file's load from the GOT was made direct, and its symbol moves out of reach.
edit user.c <<<'extern char last; int value(void) { return ++last; }'
edit vast.c <<<'char vast[4000L << 20];'
set_last() { compile last.s <<<".bss; .space $1; .globl last; last: .space 1"; }
set_last 8
link=(cc main.o user.o last.o vast.o)
succeeds relink
set_last $((200 << 20))
succeeds relink
noted 'full link: .*out of reach'
prints 1 ./exe

# So does the destination of a conditional branch.
compile user.s <<<'.globl value; value: cmp x0, x0; b.eq callee'
edit vast.c <<<'__asm__(".text; .space 1100000");'
set_callee() { compile callee.s <<<".globl callee; callee: mov w0, $1; ret; .space $1 * 16"; }
set_callee 1
link=(cc main.o user.o callee.o vast.o)
prepares 1
set_callee 2000
falls_back 'user.o|error' 2000

# A 32-bit address must not wrap around.
compile user.s <<<'.globl value; value: mov w0, 1; ret; .data; .word last'
edit vast.c <<<'char vast[3500L << 20];'
set_last 8
link=(cc -no-pie main.o user.o vast.o last.o)
succeeds relink
set_last $((700 << 20))
fails_like_full_link

# The loader finds a lazy slot's relocation by the slot's position, which a new IFUNC must not take.
set_value 1
link=(cc '-Wl,-z,lazy' main.o value.o)
prepares 1
edit value.c <<'EOF'
static int five(void) { return 5; }
void *choose(void) { return five; }
__attribute__((ifunc("choose"))) int chosen(void);
long a64l(const char *);
int value(void) { return chosen() + a64l("0"); }
EOF
relinks 7

# A library alone may say that its function must be bound at once.
shared libvector.so <<<'__attribute__((aarch64_vector_pcs)) int vector(void) { return 8; }'
binds_at_once() {
    has 'VARIANT_PCS.* vector' readelf --dyn-syms exe
    has AARCH64_VARIANT_PCS readelf -d exe
}
set_value 1
link=(cc main.o value.o '-Wl,--no-as-needed' libvector.so)
prepares 1
for addend in 0 1; do
    edit value.c <<<"int vector(void); int value(void) { return vector() + $addend; }"
    falls_back 'calling convention' $((8 + addend))
    binds_at_once
done

# A library with landing pads and signed slots gets its first PLT entry.
guarded=(-mbranch-protection=standard)
edit value.c "${guarded[@]}" <<<'int value(void) { return 1; }'
link=(cc -shared -nostartfiles '-Wl,-z,pac-plt,--no-as-needed' value.o -lc) out=libvalue.so program=./host
link_to libvalue.so
link_c host main.o libvalue.so
prepares 1
edit value.c "${guarded[@]}" <<<'int atoi(const char *); int value(void) { return atoi("3"); }'
succeeds relink
noted "$PATCHED"
has AARCH64_BTI_PLT readelf -d libvalue.so
has AARCH64_PAC_PLT readelf -d libvalue.so
# glibc signs no slots, so this runs on a processor that does not check them.
QEMU_CPU=cortex-a57 verify 3
