# Equal strings and constants merge, and --icf folds code whose address and unwind rules allow it.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

check() {
    macho_compile other.c <<'END'
const char *other_text(void) { return "the same text"; }
double other_real(double x) { return x * 1.2345678912345; }
int second(int x) { return x * 77 + optind; }
int taken_second(int x) { return x * 55 + optind; }
int differs(int x) { return x * 77 + optind + 1; }
END
    macho_compile main.c <<'END'
const char *other_text(void);
double other_real(double);
int second(int), taken_second(int), differs(int);
const char *volatile text = "the same text", *volatile tail = &"the same text"[9];
__attribute__((noinline)) int first(int x) { return x * 77 + optind; }
int taken_first(int x) { return x * 55 + optind; }
int (*volatile pointers[])(int) = {taken_first, taken_second};
int main(int count, char **arguments) {
    printf("%d %s %d ", text == other_text(), tail, other_real(count) == count * 1.2345678912345);
    printf("%d %d %d %d", first(count), second(count), differs(count), pointers[0] == pointers[1]);
}
END
    links_and_prints '1 text 1 78 78 79 0' main.o other.o
    same 1 "$(grep -ac 'the same text' exe)"
    holds "$(macho_address exe _first) != $(macho_address exe _second)"

    # Apple's linker has no --icf.
    linker_is veld lld || return 0
    REFERENCES=lld
    for name in main other; do macho_recompile $name.c $name.o -faddrsig; done
    links_and_prints '1 text 1 78 78 79 0' main.o other.o --icf=safe
    same "$(macho_address exe _first)" "$(macho_address exe _second)"
    links_and_prints '1 text 1 78 78 79 1' main.o other.o --icf=all
    links_and_prints '1 text 1 78 78 79 0' main.o other.o --icf=all -no_deduplicate
}
on_each_cpu check

# A constant NSString is one object throughout the image, even if its text is UTF-16.
check_wide_strings() {
    macho_compile first.m <<<'void *first(int other) { return other ? @"thé" : @"café"; }'
    macho_compile second.m <<<'void *first(int); int main(void) { printf("%d%d", first(0) == @"café", first(1) == @"café"); }'
    macho_compile class.c <<<'long __CFConstantStringClassReference[4];'
    REFERENCES=ld64 links_and_prints 10 first.o second.o class.o
    ld64 -r -o joined.o first.o class.o
    REFERENCES=ld64 links_and_prints 10 joined.o second.o -dead_strip
}
on_each_cpu check_wide_strings
