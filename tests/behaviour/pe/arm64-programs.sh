# ARM64 programs and DLLs agree with lld's in structure, and run in the test loader.
only_on x86_64
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
# shellcheck source=../../pe/arm64-lib.sh
. "$PE_TESTS/arm64-lib.sh"
clang_compile runtime.c -O1 <<'END'
void store(void *place, char *value);
extern char __ImageBase[];
extern unsigned __RUNTIME_PSEUDO_RELOC_LIST__[], __RUNTIME_PSEUDO_RELOC_LIST_END__[];
void _pei386_runtime_relocator(void) {
    for (unsigned *item = __RUNTIME_PSEUDO_RELOC_LIST__ + 3; item < __RUNTIME_PSEUDO_RELOC_LIST_END__; item += 3) {
        char **slot = (char **)(__ImageBase + item[0]), **place = (char **)(__ImageBase + item[1]);
        store(place, *slot + (*place - (char *)slot));
    }
}
extern void (*__CTOR_LIST__[])(void);
int main(void);
int mainCRTStartup(void) {
    _pei386_runtime_relocator();
    for (int i = 1; __CTOR_LIST__[i]; i++) __CTOR_LIST__[i]();
    return main();
}
void __main(void) {}
static void announce(void) { printf("callback "); }
void (*callbacks[])(void) = {announce, 0};
int _tls_index;
__attribute__((section(".tls"))) char _tls_start;
__attribute__((section(".tls$ZZZ"))) char _tls_end;
const struct { void *start, *end, *index, *callbacks; int zeros, flags; } _tls_used = {&_tls_start, &_tls_end, &_tls_index, callbacks};
END
clang_compile library.c -O1 <<'END'
int table[3] = {1, 2, 3}, *last = &table[2], started;
int DllMainCRTStartup(void *module, int reason) { return started = reason; }
int plain(void) { return *last + started; }
int nameless(void) { return 5; }
END
printf '%s\n' EXPORTS 'plain @1' 'table @2 DATA' 'nameless @7 NONAME' 'forwarded = library.plain @3' >library.def
clang_compile main.cc -O1 -g -fno-exceptions <<'END'
extern "C" { extern int table[]; IMPORT int plain(); int nameless(), forwarded(); }
thread_local int near = 6, padding[2000] = {1}, far = 7;
volatile struct { char c[3]; short s; int i; long long l; __int128 q; } widths = {{0, 1}, 2, 3, 4, 5};
int zeros[5000], *into_library = &table[1];
template <int N> __attribute__((noinline)) int framed() { volatile char room[N * 100]; room[0] = N; return plain() + room[0]; }
__attribute__((constructor)) static void construct() { printf("constructor "); }
int main() {
    printf("%d %d %d %d %d %d ", plain(), nameless(), forwarded(), table[0], *into_library, framed<1>() + framed<9>());
    printf("%d %d %d\n", near + padding[0], far + zeros[4999], int(widths.c[1] + widths.s + widths.i + widths.l + widths.q));
}
END
expected='callback constructor 4 5 4 1 2 18 7 7 15'
arm64_link library.dll --shared -e DllMainCRTStartup library.o library.def --out-implib library.a
agrees_with_lld library.dll
for option in --no-gc-sections --gc-sections; do
    arm64_link a.exe runtime.o main.o library.a $option
    agrees_with_lld a.exe
    prints "$expected" a.exe
done
import_library library plain 'table DATA' 'nameless @7 NONAME' forwarded
arm64_link a.exe runtime.o main.o liblibrary.a --icf=all
prints "$expected" a.exe

clang_compile delayed.c -O1 <<'END'
extern char __ImageBase[];
void *find(const char *library, const char *name);
void *__delayLoadHelper2(const unsigned *descriptor, void **slot) {
    long long *names = (long long *)(__ImageBase + descriptor[4]);
    printf("loading ", 1, 2, 3.0);
    return *slot = find(__ImageBase + descriptor[1], __ImageBase + names[slot - (void **)(__ImageBase + descriptor[3])] + 2);
}
int sum(int, int, double);
int mainCRTStartup(void) { printf("%d ", sum(10, 20, 30)); printf("%d\n", sum(1, 1, 1)); return 0; }
END
clang_compile late.c -O1 <<<'int DllMainCRTStartup(void) { return 1; } EXPORT int sum(int a, int b, double c) { return a + b + c; }'
arm64_link late.dll --shared -e DllMainCRTStartup late.o
import_library late sum
arm64_link a.exe delayed.o liblate.a --delayload=late.dll
prints 'loading 60 3' a.exe
shows late.dll:sum a.exe delayed_imports

veld_only
refuses dynamicbase ld delayed.o liblate.a libhost.a --disable-dynamicbase
