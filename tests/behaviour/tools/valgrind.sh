# Valgrind gets confused by repeated section names, above all with a separate debug file.
# tags: slow
only_on x86_64
needs valgrind
compile main.c -g -fno-PIE -fmerge-constants <<'EOF'
#include <stdio.h>
#include <stdlib.h>
static volatile double zeros[9];
static void overrun(volatile char *block) {
    block[8] = 1;
}
int main(void) { overrun(malloc(8)); fprintf(stdout, "%s %.1f\n", "finished", zeros[1] + 1.5); }
EOF
link_c exe -no-pie main.o
same '.bss .rodata' "$(readelf -S exe | grep -oE ' \.(bss|rodata)[^ ]*' | sort | xargs)"
objcopy --only-keep-debug exe exe.debug
objcopy --strip-all --add-gnu-debuglink=exe.debug exe
succeeds valgrind -q --read-inline-info=no ./exe
says 'finished 1.5' 'Invalid write' 'overrun (main.c:5)' 'main (main.c:7)'
lacks WARNING cat messages
