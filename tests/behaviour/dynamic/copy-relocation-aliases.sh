# The C library writes `environ` under other names, which must all lead to the one copy.
not_on "ppc64le ppc64 loongarch64" "its code reaches imported data through a table, and needs no copies"
compile main.c -fno-PIE <<'EOF'
int setenv(const char *, const char *, int), clearenv(void), puts(const char *);
extern char **environ;
int main(void) { clearenv(); setenv("ONLY", "one", 1); puts(environ[0]); }
EOF
link_c exe -no-pie main.o
prints ONLY=one ./exe
if has_glibc; then has ' [BV] __environ@+GLIBC' nm -D exe; fi

compile second.c -fno-PIE <<<'extern char **__environ; char **second(void) { return __environ; }'
link_c exe -no-pie main.o second.o
prints ONLY=one ./exe
holds "$(nm -D exe | awk '/environ/ { print $1 }' | sort -u | wc -l) == 1"
