# tags: slow
# Exceptions, inline variables and constructors work across IR and plain objects, and debug data survives.
veld_only
# shellcheck source=../../lto-lib.sh
. "$ROOT/tests/lto-lib.sh"

check() {
    cat >shared.h <<'END'
extern "C" int printf(const char *, ...);
struct Failure { virtual int code() const { return 40; } };
inline int &counter() { static int value; return value; }
inline thread_local int depth = 1;
struct Announce { Announce(int order) { printf("%d ", order); } };
void fail(), pass_through();
END
    ir main.cc -g -std=c++17 <<'END'
#include "shared.h"
static Announce first(1);
int main()
{
    try { pass_through(); } catch (const Failure &failure) { printf("%d %d\n", failure.code() + counter(), depth); }
}
END
    ir fail.cc -g -std=c++17 <<<'#include "shared.h"
void fail() { counter()++; depth++; throw Failure(); }'
    compile plain.cc -fPIC -std=c++17 <<<'#include "shared.h"
static Announce second(2);
void pass_through() { try { fail(); } catch (Failure &) { counter()++; depth++; throw; } }'
    link_ir exe -g main.o fail.o plain.o -lstdc++
    prints '1 2 42 3' ./exe
    has 'fail\.cc' readelf --debug-dump=decodedline exe
    link_ir again -g main.o fail.o plain.o -lstdc++
    same_bytes exe again
    link_ir exe -static plain.o main.o fail.o -lstdc++ -Wl,--gc-sections
    prints '2 1 42 3' ./exe
}
with_each_compiler check
