compile main.c -fPIE <<'EOF'
int puts(const char *), absent(void);
int main(int count, char **words) { puts(count > 1 && absent() ? "found" : "unused"); }
EOF
shared libabsent.so <<<'int absent(void) { return 1; }'

# Exporting everything leaves it to the loader.
link_c exe main.o -rdynamic -Wl,--unresolved-symbols=ignore-all,-z,lazy
has ' U absent' nm -D exe

not_with lld "always leaves it to the loader"
link_c exe -no-pie main.o -Wl,--ignore-unresolved-symbol=absent,-z,now
prints unused ./exe
fails cc -o exe main.o -Wl,--ignore-unresolved-symbol=another
says absent

veld_only
link_c exe -pie main.o -Wl,--unresolved-symbols=ignore-all,-z,now
prints unused ./exe
link_c exe main.o -Wl,--weak-unresolved-symbols,-z,now
prints unused ./exe
has ' w absent' nm -D exe
compile_hello
shared libneedy.so <<<'int absent(void); int needy(void) { return absent(); }'
link_c exe hello.o -Wl,--no-as-needed libneedy.so -Wl,--ignore-unresolved-symbol=absent

# Position-dependent code sees null, even where the loader may bind the symbol for other code.
compile weak.c -fno-PIE <<<'int printf(const char *, ...); extern int hook __attribute__((weak)); int main(void) { printf("%d\n", !&hook); }'
link_c exe -no-pie weak.o -Wl,-z,dynamic-undefined-weak,--no-as-needed libabsent.so
prints 1 ./exe
