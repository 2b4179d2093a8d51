only_on x86_64
veld_only
compile parts.c -O1 -fPIE -fcf-protection=full -fno-inline <<'EOF'
int called(void) { return 1; }
int in_data(void) { return 2; }
int in_code(void) { return 3; }
int by_alias(void) { return 4; }
int exported(void) { return 5; }
static int local_name(void) __attribute__((alias("by_alias")));
int (*volatile pointers[3])(void) = {in_data};
int value(void) {
    pointers[1] = in_code;
    pointers[2] = local_name;
    return called() + pointers[0]() + pointers[1]() + pointers[2]();
}
EOF
compile_value_printer -fcf-protection=full
with_pads() { objdump -d exe | grep -B1 endbr64 | grep -oE '<(called|in_|by_alias|local_name|exported|value|main)[a-z]*>' | tr -d '<>' | sort | xargs; }
link_c exe main.o parts.o -Wl,-z,rewrite-endbr,--export-dynamic-symbol=exported
same 'by_alias exported in_code in_data main' "$(with_pads)"
prints 10 ./exe
link_c exe main.o parts.o -Wl,-z,rewrite-endbr,-z,norewrite-endbr
same 'by_alias called exported in_code in_data main value' "$(with_pads)"
