# Exceptions pass between a program and a DLL, by .pdata on x86-64 and by DWARF on i386.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
cat >shared.h <<'END'
struct Error { int code; virtual ~Error() {} };
struct Noisy { const char *name; ~Noisy() { printf("~%s ", name); } };
template <int N> __attribute__((noinline)) void raise() { Noisy local{"raise"}; Error error; error.code = N; throw error; }
inline int &counter() { static int count; return count; }
int catch_in_library(void (*function)());
void throw_in_library();
END
compile library.cc -O1 -g <<'END'
#include "shared.h"
int catch_in_library(void (*function)()) { try { function(); } catch (Error &error) { return error.code; } return 0; }
void throw_in_library() { Noisy local{"library"}; counter()++; raise<1>(); }
END
compile main.cc -O2 -g -ffunction-sections <<'END'
#include "shared.h"
// Its section comes after main's in the image, but before it in the object.
__attribute__((cold, noinline)) static void unlikely() { raise<1>(); }
__attribute__((noinline, section(".text$zz"))) void late() { Noisy local{"late"}; raise<2>(); }
int main() {
    try { throw_in_library(); } catch (Error &error) { printf("%d ", error.code); }
    printf("%d ", catch_in_library(late));
    printf("%d %d\n", catch_in_library(unlikely), counter());
}
END
expected='~raise ~library 1 ~raise ~late 2 ~raise 1'
link_cxx library.dll -shared library.o -Wl,--out-implib,liblibrary.dll.a
link_cxx dynamic.exe main.o -L. -llibrary
prints "$expected 0" dynamic.exe
link_cxx static.exe main.o library.o -static -Wl,--gc-sections
prints "$expected 1" static.exe

not_with bfd "cannot join gcc's COMDAT sections with clang's"
# clang marks a function's unwind data as associative, where gcc gives it a matching name.
clang_compile mixed.cc -O1 -g <library.cc
link_cxx mixed.exe mixed.o main.o -static
prints "$expected 1" mixed.exe
link_with clang library.dll --driver-mode=g++ -shared mixed.o
prints "$expected 0" dynamic.exe
