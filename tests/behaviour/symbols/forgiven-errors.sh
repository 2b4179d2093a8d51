compile main.c -fPIE <<'EOF'
int printf(const char *, ...), absent(void), value(void);
int main(int count, char **words) { printf("%d\n", count > 1 ? absent() : value()); }
EOF
compile one.c -fPIE <<<'int value(void) { return 1; }'
compile two.c -fPIE <<<'int value(void) { return 2; }'
veld_only
succeeds cc -o exe main.o one.o two.o -Wl,--require-defined=wanted,--noinhibit-exec
says 'warning: undefined symbol: absent' 'warning: duplicate symbol: value' 'warning: undefined symbol: wanted'
prints 1 ./exe
fails cc -o exe main.o one.o two.o -Wl,--noinhibit-exec,--fatal-warnings
