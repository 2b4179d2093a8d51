# Weak definitions yield to strong ones, merge, are hidden where allowed, and coalesce between images.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

check() {
    cat >shared.h <<'END'
inline int &counter() { static int value; return value; }
__attribute__((noinline)) inline int twice(int value) { return 2 * value; }
template <class T> struct Box { static T value; };
template <class T> T Box<T>::value = 5;
END
    macho_compile library.cc <<'END'
#include "shared.h"
extern "C" __attribute__((weak)) int replaced() { return 1; }
int *library_box = &Box<int>::value;
int from_library() { return twice(++counter()) + 10 * replaced(); }
END
    macho_link libshared.dylib -dylib library.o
    macho_compile other.cc <<'END'
#include "shared.h"
extern "C" __attribute__((weak)) int first_wins() { return 2; }
extern "C" int strong_wins() { return 4; }
int from_other() { return twice(++counter()); }
END
    macho_compile main.cc <<'END'
#include "shared.h"
extern "C" __attribute__((weak)) int first_wins() { return 1; }
extern "C" __attribute__((weak)) int strong_wins() { return 3; }
extern "C" __attribute__((weak)) int replaced() { return 7; }
int from_library(), from_other();
extern int *library_box;
int main() {
    printf("%d %d ", first_wins(), strong_wins());
    printf("%d ", from_other());
    printf("%d ", from_library());
    printf("%d %d", twice(counter()), library_box == &Box<int>::value);
}
END
    links_and_prints '1 4 2 74 4 1' main.o other.o libshared.dylib
    lacks twice macho_exports exe

    # A strong definition in the program replaces the library's, too.
    macho_compile strong.c <<<'int replaced(void) { return 9; }'
    REFERENCES=ld64 links_and_prints '1 4 2 94 4 1' main.o other.o strong.o libshared.dylib
}
in_every_setting check
