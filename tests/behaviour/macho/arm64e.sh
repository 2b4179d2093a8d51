# arm64e programs run with pointer authentication on, so each pointer has its key and discriminator.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

check() {
    # For macOS 11, Apple's ld64 of this age writes an earlier form of the chains.
    [[ $MACOS != 11.0 ]] || export MACHO_IGNORE='header sections'
    macho_compile library.cc -fno-rtti <<'END'
struct Shape { virtual int sides() const; virtual int corners() const; };
int Shape::sides() const { return 3; }
int Shape::corners() const { return sides(); }
extern "C" { int number = 5; __thread int local = 6; }
END
    macho_link libshape.dylib -dylib library.o
    macho_compile pointers.c <<'END'
extern int number;
extern _Thread_local int local;
static int own = 7, *plain = &own;
static int seven(void) { return own; }
int (*own_function)(void) = seven, (*__ptrauth(1, 1, 99) imported_function)(int) = putchar;
int *__ptrauth(2, 1, 1234) own_data = &own, *__ptrauth(3, 0, 65535) imported_data = &number, *next = &number + 1;
__attribute__((constructor)) static void start(void) { imported_function('<'); }
void show(void) { printf("%d %d %d %d %d %ld", own_function(), *own_data, *imported_data, *plain, local, next - &number); }
END
    macho_compile main.cc -fno-rtti <<'END'
struct Shape { virtual int sides() const; virtual int corners() const; };
struct Square : Shape { int sides() const override { return 4; } } square;
Shape *volatile shape = &square;
extern "C" void show();
int main() {
    int (*volatile say)(const char *) = puts;
    printf("%d ", shape->corners());
    show();
    say(">");
}
END
    links_and_prints '<4 7 7 5 7 6 1>' main.o pointers.o libshape.dylib
    has '_own_data = _own signed da 1234 with its address' macho_show exe rebases
    has '__auth_stubs' macho_show exe sections
    if linker_is veld; then refuses -no_fixup_chains main.o pointers.o libshape.dylib -no_fixup_chains; fi
}
on_each_cpu check arm64e:{13.0,11.0}
