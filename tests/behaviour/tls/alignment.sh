compile main.c -fPIE <<'EOF'
#include <pthread.h>
int printf(const char *, ...);
__thread long initialised = 42;
__thread _Alignas(256) char aligned[5];
static void *report(void *unused) {
    char *volatile address = aligned;
    printf("%ld %d %d;", initialised++, (int)((unsigned long)address % 256), address[4]++);
    return 0;
}
int main(void) { pthread_t thread; report(0); pthread_create(&thread, 0, report, 0); pthread_join(thread, 0); }
EOF
prints_in_every_kind '42 0 0;42 0 0;' link_c main.o
for exe in exe-*; do
    holds "$(segment_field "$exe" TLS alignment) == 256"
    holds "$(segment_field "$exe" TLS address) % 256 == 0"
done
