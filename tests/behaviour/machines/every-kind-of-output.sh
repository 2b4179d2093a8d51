# One program, static and as a library with a PIE and a fixed executable: calls, pointers, copies, IFUNCs and
# each TLS model, also through -r and with --emit-relocs. tests/freestanding/loader.c loads it.
# tags: freestanding slow
only_on aarch64 arm riscv64 riscv32 s390x loongarch64 ppc64le ppc64
bare_recompile "$ROOT/tests/freestanding/loader.c" loader.o -fno-pic
link_direct loader loader.o --section-start=.space=0x20000000 -Ttext=0x1000000

cat >library.c <<'END'
const unsigned long *origins;
unsigned long thread_pointer;
__attribute__((used)) void *__tls_get_addr(const unsigned long *pair) { return (char *)origins[pair[0]] + pair[1]; }
#if defined(__s390x__)
__attribute__((used, visibility("hidden"))) long offset_of(void *pair) { return (long)__tls_get_addr(pair) - thread_pointer; }
__asm__(".globl __tls_get_offset; .type __tls_get_offset,@function; __tls_get_offset: la %r2,0(%r2,%r12); jg offset_of");
#endif
int counter = 5, *counter_pointer = &counter;
__thread int general = 10, far_zeros[3000];
static __thread volatile int local = 20, other_local = 30;
__attribute__((tls_model("initial-exec"))) __thread int initial = 40;
extern __thread int in_program;
int callback(int);
int sum(void) { return callback(counter) + *counter_pointer + general + local + other_local + initial + in_program + far_zeros[2999]; }
void *address_of_sum(void) { return sum; }
static int seven(void) { return 7; }
static void *pick(void) { return seven; }
static int picked(void) __attribute__((ifunc("pick")));
int (*volatile picked_pointer)(void) = picked;
int indirect(void) { return picked() + picked_pointer(); }
END
cat >program.c <<'END'
#include "system.h"
#define CHECK(condition) if (!(condition)) say("false: " #condition "\n")
extern const unsigned long *origins;
extern unsigned long thread_pointer;
extern int counter, sum(void), indirect(void), absent(void) __attribute__((weak));
extern void *address_of_sum(void);
extern __thread int general, far_zeros[3000];
__thread int in_program = 100;
int callback(int number) { return 2 * number; }
__attribute__((noinline)) static void check(void) {
    counter++, general++, far_zeros[2999] += 3, in_program++;
    CHECK(sum() == 12 + 6 + 11 + 20 + 30 + 40 + 101 + 3);
    CHECK(address_of_sum() == sum);
    CHECK(!absent || absent());
    CHECK(indirect() == 14);
    say("checked\n");
}
int begin(const unsigned long *its_origins, unsigned long pointer) { origins = its_origins, thread_pointer = pointer; check(); return 0; }
END
loads() { same checked "$(run ./loader 3<"$1" 4<"${2:-/dev/null}")"; }
case $TARGET in
aarch64) variants=('' '-mcmodel=tiny -mbranch-protection=standard') ;;
arm) variants=(-marm -mthumb) ;;
riscv*) variants=('-mcmodel=medlow' '-mcmodel=medany -mtls-dialect=desc') ;;
loongarch64) variants=('-mcmodel=normal' '-mcmodel=medium -mtls-dialect=desc' '-mcmodel=extreme') ;;
ppc64le) variants=('' -mcpu=power10) && export QEMU_CPU=power10 ;;
*) variants=('') ;;
esac
for variant in "${variants[@]}"; do
    read -ra flags <<<"$variant -g -ffunction-sections"
    bare_recompile library.c library.o -fPIC "${flags[@]}"
    bare_recompile program.c pic.o -fPIC "${flags[@]}"
    bare_recompile program.c fixed.o -fno-pic "${flags[@]}"
    link_direct library.so -shared library.o --hash-style=sysv
    link_direct pie -pie -e begin pic.o library.so --hash-style=sysv
    loads pie library.so
    link_direct fixed -Ttext-segment=0x20000000 -e begin fixed.o library.so --hash-style=sysv --emit-relocs
    loads fixed library.so
    link_direct joined.o -r pic.o library.o
    link_direct static -pie --no-dynamic-linker -e begin joined.o --gc-sections
    loads static
    has 'No errors' llvm-dwarfdump-22 --verify pie
done
