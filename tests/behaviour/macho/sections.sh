# -order_file, -sectcreate, boundary symbols, renames, alignment and protections shape the image.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

check() {
    macho_compile entries.c <<'END'
__attribute__((used, section("__DATA,__entries"))) static int entry = 20;
int early(void) { return 1; }
int late(void) { return 2; }
int data_one = 1, data_two = 2;
END
    macho_compile main.c <<'END'
__attribute__((used, section("__DATA,__entries"))) static int entry = 22;
extern int entries[] __asm__("section$start$__DATA$__entries"), entries_end[] __asm__("section$end$__DATA$__entries");
extern char note[] __asm__("section$start$__NOTES$__note"), note_end[] __asm__("section$end$__NOTES$__note");
extern char none[] __asm__("section$start$__DATA$__none"), none_end[] __asm__("section$end$__DATA$__none");
extern char text[] __asm__("segment$start$__TEXT"), text_end[] __asm__("segment$end$__TEXT");
extern char _mh_execute_header[], __dso_handle[];
static long distance(void *volatile from, void *volatile to) { return (char *)to - (char *)from; }
int main(void) {
    printf("%d %ld ", entries[0] + entries[1], distance(entries, entries_end));
    printf("%.5s %ld %ld ", note, distance(note, note_end), distance(none, none_end));
    printf("%ld %ld %ld", distance(text, _mh_execute_header), distance(text, __dso_handle), (long)(distance(main, text_end) > 0 && distance(text_end, entries) >= 0));
}
END
    printf hello >note
    printf '# first things first\nentries.o:_late\nppc:_early\n%s:_main\n_data_two\n_unknown\n' "$ARCH" >order
    links_and_prints '42 8 hello 5 0 0 0 1' main.o entries.o -sectcreate __NOTES __note note -order_file order \
        -sectalign __DATA __entries 0x400
    same '_late _main _early _data_two _data_one' "$(llvm-nm-22 -nj exe | grep -E '^_(late|main|early|data_)' | xargs)"
    holds "$(otool --section-headers exe | awk '$2 == "__entries" { print "0x" $4 }') % 0x400 == 0"

    macho_hello
    links_and_prints hello hello.o entries.o -rename_section __DATA __entries __MOVED __list \
        -rename_segment __MOVED __AGAIN -segprot __AGAIN r r -add_empty_section __DATA __empty
    has '__AGAIN,__list' macho_show exe sections
    has '__AGAIN protection 1/1' macho_show exe sections
}
on_each_cpu check

# One segment other than __TEXT is executable by its name.
macho_value_printer
macho_compile value.c <<<'__attribute__((section("__TEXT_EXEC,__text"))) int value(void) { return 3; }'
# ld64 leaves its functions out of __unwind_info.
REFERENCES=ld64 MACHO_IGNORE=unwind links_and_prints 3 main.o value.o
