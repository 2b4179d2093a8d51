# Weak references extract no archive member, and are zero in code and in data.
compile main.c -fPIE <<'EOF'
int printf(const char *, ...);
__attribute__((weak)) extern int variable, function(void);
__attribute__((weak, visibility("hidden"))) extern int hidden;
void *pointers[] = {&variable, function, &hidden};
int main(void) {
    if (function) function();
    printf("%d %d %d\n", !&variable, !function, !pointers[0] + !pointers[1] + !pointers[2]);
}
EOF
archive libunwanted.a <<<'int variable, hidden; int function(void) { return 1; }'
prints_in_every_kind '1 1 3' link_c main.o libunwanted.a
