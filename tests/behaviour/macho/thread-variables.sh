# Each thread has its own variables, whether they are local, hidden, in another object or in a dylib.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

check() {
    macho_dylib libshared.dylib <<<'_Thread_local int shared = 1; int bump(void) { return ++shared; }'
    macho_compile other.c <<<'_Thread_local char other = 2; _Thread_local _Alignas(64) long zeros[3];'
    macho_compile main.c <<'END'
extern _Thread_local int shared;
extern _Thread_local char other;
extern _Thread_local long zeros[];
static _Thread_local const char *volatile text = "text";
int bump(void);
static void *show(void *unused) {
    bump();
    printf("%d %d %ld %d %s, ", shared, other++, zeros[2]++, (int)((long)zeros & 63), text++);
    return 0;
}
int main(void) {
    long thread;
    show(0);
    pthread_create(&thread, 0, show, 0);
    show(0);
}
END
    links_and_prints '2 2 0 0 text, 2 2 0 0 text, 3 3 1 0 ext, ' main.o other.o libshared.dylib
    macho_compile confused.c <<<'extern int other; int main(void) { return other; }'
    if linker_is veld; then refuses _other confused.o other.o; fi
}
in_every_setting check
