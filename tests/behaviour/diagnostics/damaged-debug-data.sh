# Debug information is read only for a message, and no damage to it may crash the linker.
veld_only
compile main.c -g <<'END'
extern int missing(void), absent;
int *pointer = &absent;
void _start(void) { missing(); }
END
damage main.o --warn-unresolved-symbols --strip-debug
