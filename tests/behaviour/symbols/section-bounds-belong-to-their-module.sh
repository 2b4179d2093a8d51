compile count.c -fPIC <<'EOF'
extern int __start_numbers[], __stop_numbers[];
__attribute__((section("numbers"), used)) static int entries[3];
int value(void) { return __stop_numbers - __start_numbers; }
EOF
link_c libvalue.so -shared count.o
compile main.c -fPIE <<'EOF'
int printf(const char *, ...), value(void);
extern int __start_numbers[], __stop_numbers[];
__attribute__((section("numbers"), used)) static int entries[2];
int main(void) { printf("%d %d\n", (int)(__stop_numbers - __start_numbers), value()); }
EOF
link_c exe -rdynamic main.o libvalue.so
prints '2 3' ./exe
