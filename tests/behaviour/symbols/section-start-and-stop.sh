compile one.c -fPIE <<<'__attribute__((section("numbers"), used)) static int one = 1;'
compile two.c -fPIE <<<'__attribute__((section("numbers"), used)) static int two = 2;'
compile main.c -fPIE <<'EOF'
int printf(const char *, ...);
extern int __start_numbers[], __stop_numbers[];
__attribute__((weak)) extern int __start_nothing[];
int main(void) {
    for (int *number = __start_numbers; number < __stop_numbers; number++) printf("%d ", *number);
    printf("%d\n", !__start_nothing);
}
EOF
prints_in_every_kind '2 1 1' link_c main.o two.o one.o
