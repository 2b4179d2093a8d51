# --defsym gives a symbol a constant, or another symbol plus or minus one, in the order of the options.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
not_with lld "has no --defsym for MinGW"
compile main.c <<'END'
extern int first, second;
extern char constant[], *volatile pointer;
char *volatile pointer = constant;
int main(void) { printf("%d %d %d", first, second, (int)(__SIZE_TYPE__)pointer); }
END
archive libtable.a <<<'int table[] = {1, 2, 3, 4};'
first=${U}first second=${U}second table=${U}table constant=${U}constant
# assigns EXPECTED ASSIGNMENT...
assigns() {
    local assignments=("${@:2}")
    links_and_prints "$1" main.o "${assignments[@]/#/-Wl,--defsym=}" libtable.a
}
assigns '2 3 19' "$first=$table+4" "$second=12+$first-8" "$constant=(1<<4)|3"
assigns '1 4 1' "$first=$table" "$second=$first" "$second=$second+12" "$constant=~-2"
assigns '3 1 7' "$first=$table" "$second=$first" "$first=$table+8" "$constant=7"

veld_only
assigns '2 2 0' "$first=$second" "$second=$table+4" "$constant=0"
printf 'EXPORTS\nsecond DATA\n' >library.def
link_c library.dll -shared library.def libtable.a "-Wl,--defsym=$second=$table+12,--gc-sections" -Wl,--out-implib=library.a
links_and_prints '4 4 0' main.o library.a "-Wl,--defsym=$first=$second,--defsym=$constant=0"
refuses 'is imported' cc main.o library.a "-Wl,--defsym=$first=$second+4"
refuses 'plus or minus' cc main.o libtable.a "-Wl,--defsym=$first=$table*2"
refuses 'plus or minus' cc main.o libtable.a "-Wl,--defsym=$first=4-$table"
refuses 'undefined symbol: absent' cc main.o "-Wl,--defsym=$first=absent+1"
refuses 'zero' cc main.o "-Wl,--defsym=$first=1/0"
