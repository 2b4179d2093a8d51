compile main.c -fPIE <<'EOF'
#include <link.h>
#include <stdio.h>
#define CHECK(condition) if (!(condition)) puts("false: " #condition)
#if _CALL_ELF == 1 // a function's address is that of its descriptor
#define CODE(function) (*(unsigned long *)(function))
#else
#define CODE AT
#endif
#define AT(object) ((unsigned long)(object))
extern char __ehdr_start[], __executable_start[], etext[], _etext[], edata[], _edata[], __bss_start[], end[], _end[];
extern void (*__init_array_start[])(void), (*__init_array_end[])(void);
int initialised = 1, zeroed;
__attribute__((constructor)) static void construct(void) {}
int main(void) {
    CHECK(__builtin_memcmp(__ehdr_start, ELFMAG, SELFMAG) == 0);
    CHECK(AT(__executable_start) == AT(__ehdr_start) && AT(__executable_start) < AT(main));
    CHECK(CODE(main) < AT(etext) && AT(etext) == AT(_etext) && AT(etext) <= AT(&initialised));
    CHECK(AT(&initialised) < AT(edata) && AT(edata) == AT(_edata) && AT(edata) <= AT(__bss_start));
    CHECK(AT(__bss_start) <= AT(&zeroed) && AT(&zeroed) < AT(end) && AT(end) == AT(_end));
    int listed = 0;
    for (void (**entry)(void) = __init_array_start; AT(entry) < AT(__init_array_end); entry++) listed += *entry == construct;
    CHECK(listed == 1);
    puts("checked");
}
EOF
prints_in_every_kind checked link_c main.o
