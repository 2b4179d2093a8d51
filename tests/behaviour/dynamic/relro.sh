needs_glibc "which does not protect static programs"
compile main.c -fPIE <<'EOF'
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
int plain = 1;
int *const pointer = &plain;
__attribute__((section(".data.rel.ro"))) int sealed = 1;
static void on_fault(int number) { dprintf(1, "protected\n"); _exit(0); }
int main(void) {
    ++*(volatile int *)pointer;
    signal(SIGSEGV, plain == 2 ? on_fault : SIG_DFL);
    *(volatile int *)&sealed = 2;
    puts("writable");
}
EOF
prints_in_every_kind protected link_c main.o -Wl,-z,norelro,-z,relro
link_c exe main.o -Wl,-z,norelro
prints writable ./exe

# With immediate binding, the PLT's slots are protected too.
link_c exe main.o -Wl,-z,relro,-z,now
prints protected ./exe
slot=0x$(readelf -r exe | awk '/ puts/ { print $1 }')
start=$(segment_field exe GNU_RELRO address)
holds "$start <= $slot && $slot < $start + $(segment_field exe GNU_RELRO memory_size)"
