# tags: threaded slow
# Loading into a host: far symbols, lookups, constructors, thread-locals, refusals and leaks.
veld_only
only_on x86_64
compile far.c -O0 -fPIE -fno-builtin <<'END'
extern struct { long number; double real; long (*function)(long); char bytes[8]; } low, high;
long labs(long);
long sum(void) { return low.number + high.number; }
long product(void) { return 4 * low.real * high.real; }
__attribute__((noinline)) long tail(long x) { return high.function(x); }
long indirect(void) { return low.function(high.number) + tail(10); }
long where(void) { char *volatile a = high.bytes, *volatile b = (char *)&low; return a - b; }
long from_callback(void) { return labs(-3); }
long change(void) {
    __atomic_fetch_add(&low.number, 1, __ATOMIC_SEQ_CST);
    high.number = 9, low.bytes[0] = 'A', high.bytes[2] = low.bytes[1];
    return high.bytes[0] == 'x';
}
END
mv far.o far-O0.o
recompile far.c far-O2.o -O2 -fPIE -fno-builtin
recompile far.c far-pic.o -O2 -fPIC -fno-builtin

# Returns the number of the first check that fails.
compile instructions.s <<'END'
.macro expect value, operand
    inc %r9
    cmp $\value, \operand
    jne 1f
.endm
    .byte 0x48, 0xb8        # data, which would put a decoder out of step
.globl every_form
every_form:
    xor %r9, %r9
    movq $77, -8(%rsp)      # the red zone, the registers and the flags must all survive
    mov $11, %edi
    mov $12, %esi
    stc
    mov low(%rip), %rax
    adc high(%rip), %rax
    expect 706, %rax
    expect 11, %rdi
    mov -8(%rsp), %rax
    expect 77, %rax
    add low(%rip), %rdi
    add high(%rip), %r8
    expect 16, %rdi
    expect 12, %rsi
    movw $0x1234, low+24(%rip)
    movb low+25(%rip), %ah
    expect 0x12, %ah
    andq $0x7f0, high(%rip)
    imul $1000, high(%rip), %rsi
    expect 688000, %rsi
    pushq high(%rip)
    pop %rax
    expect 688, %rax
    expect 688000, %rsi
    pshufd $0, low(%rip), %xmm4
    movq %xmm4, %rax
    shr $32, %rax
    expect 5, %rax
    lea high+8(%rip), %r10
    mov -8(%r10), %rax
    expect 688, %rax
    sub $8, %rsp
    mov $4, %edi
    .byte 0xe8              # a call with a plain distance, as old assemblers made
    .long labs - . - 4
    add $8, %rsp
    lea -8(%rax), %r9
1:  mov %r9, %rax
    ret
END
compile unreachable.s <<<'.data; .long low - ., high - .'
compile writable-code.s <<<'.section .both, "awx"; ret'
echo 'SECTIONS { . = 0x10000; .text : { *(.text) } . = ALIGN(4096); .data : { *(.data) } }' >placed.ld

compile symbols.c -fPIE <<'END'
long counter = 1;
long count(void) { return ++counter; }
__attribute__((visibility("hidden"))) long hidden(void) { return 9; }
static long two(void) { return 2; }
static void *choose(void) { return two; }
long chosen(void) __attribute__((ifunc("choose")));
long (*pointer)(void) = chosen;
long calls_chosen(void) { return chosen() + pointer(); }
END

compile lifetime.cc -fPIE <<'END'
extern "C" void note(const char *);
extern "C" int atexit(void (*)());
__attribute__((constructor(102))) static void second() { note("second "); }
__attribute__((constructor(101))) static void first() { note("first "); }
__attribute__((destructor)) static void last() { note("last "); }
struct Object {
    Object() { note("object "); }
    ~Object() { note("~object "); }
} object;
int registered = atexit([] { note("atexit "); });
__attribute__((noinline)) static void throws() { throw 42L; }
extern "C" long catches() { try { throws(); } catch (long value) { return value; } return 0; }
END

compile locals.cc -fPIE <<'END'
extern "C" void note(const char *);
static long step = 1;
__thread long slot = 40;
static __thread long *pointer = &step, zeroed;
extern "C" long bump() { return (slot += *pointer) + zeroed++; }
struct Local { long one = 1; ~Local() { note("~local "); } };
extern "C" long make_object() { thread_local Local local; return local.one; }
END
mv locals.o locals-pie.o
recompile locals.cc locals-pic.o -O1 -fPIC
recompile locals.cc locals-descriptors.o -O1 -fPIC -mtls-dialect=gnu2

if is_sanitized; then
    silently "$BUILD/library/loading" 32 sanitized
else
    silently "$BUILD/library/loading" "${LINKS_IN_A_ROW:-300}"
fi
