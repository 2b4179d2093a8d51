not_with lld "has neither option in this form"
compile one.c -fPIE <<<'static int twin(void) { return 40; } int one(void) { return twin(); }'
compile two.c -fPIE <<'EOF'
static int twin(void) { return 1; }
static int taken(void) __asm__("twin.1");
static int taken(void) { return 1; }
int one(void);
int value(void) { return one() + twin() + taken(); }
EOF
compile_value_printer
printf '\xef\xbb\xbfvalue\r\n\r\n\ttwin\r\n' >list
if ! linker_is veld; then printf 'value\ntwin\n' >list; fi
link_c exe main.o one.o two.o -Wl,--retain-symbols-file=list
same 'twin twin value' "$(nm --defined-only exe | awk '{ print $3 }' | xargs)"
prints 42 ./exe

link_c exe main.o one.o two.o -Wl,-z,unique-symbol
same 3 "$(nm exe | awk '/twin/ { print $3 }' | sort -u | wc -l)"
prints 42 ./exe
link_c exe main.o one.o two.o -Wl,-z,unique-symbol,-z,nounique-symbol
same 2 "$(nm exe | grep -c ' twin$')"

veld_only
link_c exe main.o one.o two.o -Wl,-s,--retain-symbols-file=list
has ' value$' nm exe
fails ld -r -o all.o one.o --retain-symbols-file=list
says 'cannot be used with'
