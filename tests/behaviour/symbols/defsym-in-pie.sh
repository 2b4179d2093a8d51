# An alias moves with the program; a number does not.
only_on x86_64
not_with bfd "moves the number too"
compile main.c -fPIC <<'EOF'
int printf(const char *, ...), alias(void);
extern char number[];
int real(void) { return 42; }
int (*volatile function)(void) = alias;
int main(void) { printf("%d %p\n", function(), number); }
EOF
link_c exe -pie main.o -Wl,--defsym=alias=real,--defsym=number=0x1234
prints '42 0x1234' ./exe
