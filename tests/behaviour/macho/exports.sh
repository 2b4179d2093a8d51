# Export lists, hidden symbols, aliases and absolute symbols decide what the export trie holds.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

macho_compile names.c <<'END'
int value(void) { return 42; }
int api_one = 1, api_two = 2, api = 3, other = 4, café = 5;
__attribute__((visibility("hidden"))) int hidden = 6;
__attribute__((weak)) int soft = 7;
int *uses_soft = &soft;
__asm__(".globl _absolute\n_absolute = 0x1234");
END
exports_are() {
    macho_link libnames.dylib -dylib names.o "${@:2}"
    same "$1" "$(macho_exports libnames.dylib)"
}
exports_are '_absolute _api _api_one _api_two _café _other _soft _uses_soft _value'
printf '# a comment\n_value\n\n  _api_*\n' >list
exports_are '_api_one _api_two _other _value' -exported_symbols_list list -exported_symbol _other
exports_are '_absolute _api _café _other _uses_soft' -unexported_symbols_list list -unexported_symbol '_s[no]f?'
exports_are '' -no_exported_symbols
refuses _absent -dylib names.o -exported_symbol _absent

macho_compile main.c <<<'int renamed(void); extern char absolute[]; char *volatile at = absolute; int main(void) { printf("%d %p", renamed(), at); }'
# ld64.lld slides absolute symbols in a program.
REFERENCES=ld64 links_and_prints '42 0x1234' main.o names.o -alias _value _renamed
echo '_value _renamed' >aliases
REFERENCES=ld64 macho_link libnames.dylib -dylib names.o -alias_list aliases
links_and_prints '42 0x1234' main.o libnames.dylib

macho_link libnames.dylib -dylib names.o -x
lacks _hidden llvm-nm-22 libnames.dylib

# Enough names for offsets in the trie to need several bytes, and to be sorted in buckets.
seq 5000 | sed 's/.*/int name&;/' | macho_dylib libmany.dylib
same 5000 "$(macho_exports libmany.dylib | wc -w)"
