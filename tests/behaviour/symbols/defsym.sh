compile main.c -fPIC <<'EOF'
int printf(const char *, ...), alias(void);
extern char number[];
extern int second;
int pair[] = {1, 2};
int real(void) { return 42; }
char *volatile pointer = number;
int main(void) { printf("%d %d %p\n", alias(), second, pointer); }
EOF
link_c exe -no-pie main.o -Wl,--defsym=alias=real,--defsym,second=pair+4,--defsym=number=0x1234
prints '42 2 0x1234' ./exe
fails cc -o exe -no-pie main.o -Wl,--defsym=alias=nowhere,--defsym=second=0,--defsym=number=0
says nowhere
