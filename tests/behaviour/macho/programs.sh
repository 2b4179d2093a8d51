# Calls, data, pointers, imports and initialisers work on both CPUs, with both kinds of fixups.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

check() {
    macho_compile data.c -fcommon <<'END'
int common, numbers[300] = {1, 2, [299] = 3}, zeros[5000];
_Alignas(4096) char aligned = 4;
short narrow = 5;
long wide = 6;
double real = 7.5;
const char *const words[] = {"one", "two"};
int *far_end = &numbers[299], *imported = &optind, *past_import = &optind + 1000, *before_import = &optind - 1;
char *tagged = &aligned + (0x42UL << 56);
// These fill several pages, with a page between that has no pointer.
void *spread[8192] = {[0] = &wide, [2047] = &real, [2048] = (void *)puts, [8191] = &narrow};
__attribute__((constructor)) static void second(void) { printf("second "); }
__attribute__((destructor)) static void last(void) { printf(" last"); }
END
    macho_compile main.c -fcommon <<'END'
extern int numbers[], zeros[], *far_end, *imported, *past_import, *before_import;
extern char aligned, *tagged;
extern short narrow;
extern long wide;
extern double real;
extern const char *const words[];
extern void *spread[];
int common;
static volatile char byte;
static volatile short half;
static volatile int word;
__attribute__((constructor)) static void first(void) { printf("first "); }
__attribute__((noinline)) static int choose(int which) {
    switch (which) {
    case 0: return putchar('a'), 1;
    case 1: return strlen(words[which]);
    case 2: return printf("c"), wide;
    case 3: return *far_end;
    default: return 0;
    }
}
int main(int count, char **arguments) {
    byte = 1, half = 2, word = 3, common = 4, zeros[4999]++;
    printf("%d %d %d ", byte + half + word + common + zeros[4999], choose(count), choose(count + 2));
    printf("%d %d %ld %.1f %s ", aligned + (int)((long)&aligned & 4095), narrow, wide, real, words[1]);
    printf("%d %ld %ld %lx ", *imported, past_import - &optind, before_import - &optind, (tagged - &aligned) >> 56);
    printf("%d", spread[0] == &wide && spread[2047] == &real && spread[2048] == (void *)puts && spread[8191] == &narrow);
}
END
    links_and_prints 'first second 11 3 3 4 5 6 7.5 two 1 1000 -1 42 1 last' main.o data.o
}
in_every_setting check
