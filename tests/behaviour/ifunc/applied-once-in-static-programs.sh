# Start-up code applies the records between two symbols, except in a static PIE, which relocates itself.
only_on x86_64 i386
compile main.c -fPIE -fno-builtin <<'EOF'
#include <stdio.h>
#include <string.h>
static int resolutions;
static int chosen(void) { return 42; }
static void *resolve(void) { resolutions++; return chosen; }
int value(void) __attribute__((ifunc("resolve")));
int main(void) { char text[4]; memcpy(text, "abc", 4); printf("%s %d %d\n", text, value(), resolutions); }
EOF
prints_in_every_kind 'abc 42 1' link_c main.o
if on_target x86_64; then
    size=$(($(address_of exe-static __rela_iplt_end) - $(address_of exe-static __rela_iplt_start)))
    holds "$size == 24 * $(readelf -r exe-static | grep -c IRELATIVE)"
fi
