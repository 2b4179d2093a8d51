# No page is ever writable and executable at once, and constants cannot be written.
veld_only
only_on x86_64
needs strace
if is_sanitized; then does_not_apply "a sanitizer cannot be traced"; fi
compile main.c -fPIE <<'END'
__thread int local = 1;
static int one(void) { return 1; }
static void *choose(void) { return one; }
int chosen(void) __attribute__((ifunc("choose")));
int *const relocated = (int *)one;
int main(int argc, char **argv) {
    if (argc > 1)
        *(volatile char *)(argv[1][0] == 'c' ? (void *)main : (void *)&relocated) = 0;
    return chosen() - local;
}
END
strace -f -o calls -e trace=mmap,mprotect,openat,creat "$LINKER" exec main.o
has 'mprotect.*PROT_READ\|PROT_EXEC' cat calls
lacks 'PROT_WRITE\|PROT_EXEC|O_CREAT|O_WRONLY' cat calls
for place in code relro; do
    status=0
    (ulimit -c 0 && "$LINKER" exec main.o -- $place) 2>/dev/null || status=$?
    same 139 $status
done
