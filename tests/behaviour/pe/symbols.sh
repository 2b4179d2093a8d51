# Weak symbols, commons, sections ordered by their $ suffixes, --wrap, --defsym and archives.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
not_with lld "has no --defsym for MinGW"
compile main.c -fcommon <<'END'
__attribute__((weak)) int absent(void);
__attribute__((weak)) int replaced(void) { return 0; }
__attribute__((weak)) int kept(void) { return 2; }
int wrapped(void), __real_wrapped(void), renamed(void);
int __wrap_wrapped(void) { return __real_wrapped() + 1; }
char before, grown[4], after;
_Alignas(256) int aligned;
int initialised;
void fill(void);
__attribute__((section(".order$z"))) const char end = 0;
__attribute__((section(".order$a"))) const char start = 'a';
int main(void) {
    fill();
    volatile __SIZE_TYPE__ address = (__SIZE_TYPE__)&aligned;
    printf("%d %d %d %d %d %d %d %d ", absent ? !absent() : 1, replaced(), kept(), wrapped(), renamed(), before + after + aligned, (int)(address % 256), initialised);
    for (const volatile char *letter = &start; letter < &end; letter++) if (*letter) printf("%c", *letter);
}
END
cat >other.c <<'END'
char grown[1000];
int initialised = 9;
void fill(void) { for (int i = 0; i < 1000; i++) grown[i] = 1; }
int replaced(void) { return 1; }
int wrapped(void) { return 3; }
int original(void) { return 5; }
__attribute__((section(".order$m2"))) const char c = 'c';
__attribute__((section(".order$m10"))) const char b = 'b';
END
recompile other.c other.o -fcommon
archive libabsent.a <<<'int absent(void) { return 1; }'
options=("-Wl,--wrap=wrapped,--defsym=${U}renamed=${U}original")
links_and_prints '1 1 2 4 5 0 0 9 abc' main.o other.o "${options[@]}"
same "$(address_of a.exe "${U}original")" "$(address_of a.exe "${U}renamed")"
clang -c -fcommon -include "$PE_TESTS/system.h" main.c other.c
links_and_prints '0 1 2 4 5 0 0 9 abc' main.o other.o "${options[@]}" libabsent.a "-Wl,-u,${U}absent"

archive libnoisy.a <<<'__attribute__((constructor)) static void start(void) { printf("whole "); }'
compile_hello
links_and_prints 'whole hello' hello.o -Wl,--whole-archive libnoisy.a -Wl,--no-whole-archive

veld_only
links_and_prints '1 1 2 4 5 0 0 9 abc' main.o other.o "${options[@]}" libabsent.a
compile_value_printer
compile weak.c <<<'__attribute__((weak)) int value(void) { return 6; }'
clang_compile second.c <<<'__attribute__((weak)) int value(void) { return 7; }'
links_and_prints 6 main.o weak.o second.o
links_and_prints 7 second.o main.o weak.o

# A call through dllimport to a function of the same image is wrapped like any other.
compile importer.c <<'END'
IMPORT int wrapped(void), __real_wrapped(void);
int __wrap_wrapped(void) { return __real_wrapped() + 1; }
int value(void) { return wrapped(); }
END
links_and_prints 4 main.o importer.o other.o -Wl,--wrap=wrapped
