# -map gives the files, the sections, and each symbol with its true address.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

check() {
    macho_compile main.c <<'END'
int value(void), table[100] = {1};
int unused(void) { return 0; }
int main(void) { printf("two\n%d", value() + table[optind]); }
END
    macho_compile value.c <<<'int value(void) { return 42; }'
    macho_archive libvalue.a value.o
    macho_link exe main.o libvalue.a -dead_strip -map exe.map
    has "^# Arch: $ARCH\$" cat exe.map
    for line in _main:main.o _table:main.o '_value:libvalue.a(value.o)'; do
        number=$(grep -F "] ${line#*:}" exe.map | cut -d] -f1 | tr -d '[')
        has "^$(printf '0x%X' "$(macho_address exe "${line%:*}")")"$'\t0x[0-9A-F]{8}\t'"\[$number\] ${line%:*}\$" cat exe.map
    done
    has $'\t0x00000190\t.* _table$' cat exe.map
    has '\] literal string: two\\n%d$' cat exe.map
    has '\] _printf' cat exe.map
    has '^<<dead>>.* _unused$' cat exe.map
    lacks '^0x.* _unused$' cat exe.map
    same "$(llvm-objdump-22 -h exe | awk '$2 ~ /^__/ { print toupper($4), toupper($3), $2 }' | sed 's/^0*//')" \
        "$(awk -F '\t' 'NF == 4 { print substr($1, 3), substr($2, 3), $4 }' exe.map | grep -v Section)"
    sed -n '/^# Symbols/,/^$/p' exe.map | grep ^0x | cut -f1 | sort --check
    refuses no/such/map main.o libvalue.a -map no/such/map
}
on_each_cpu check
