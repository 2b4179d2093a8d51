# DWARF and the symbol table lead to the right lines and names, unless they are stripped.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
echo 'inline int shared(int n) { return n + 1; }' >shared.h
compile main.cc -g <<'END'
#include "shared.h"
extern "C" int from_clang(void);
__attribute__((section(".a_long_name"))) int variable = 1;
int main() { printf("%d\n", shared(from_clang()) + variable); }
END
clang_compile other.cc -gdwarf-5 -ffunction-sections <<'END'
#include "shared.h"
extern "C" int unused(void) { return 9; }
extern "C" int from_clang(void) { return shared(1); }
END
line_of() { llvm-symbolizer-22 --obj=a.exe --basenames --functions=none --output-style=GNU "$(address_of a.exe "$U$1")"; }
for collect in --no-gc-sections --gc-sections; do
    links_and_prints 4 main.o other.o -Wl,$collect
    same 'main.cc:4 other.cc:3 shared.h:1' "$(line_of main) $(line_of from_clang) $(line_of _Z6sharedi)"
done
has '\.a_long_name:rw .*\.reloc:r .*\.debug_info:r' show a.exe sections
holds "!($(show a.exe flags) & 0x200)"
has 'Line 3 of "other.cc"' gdb -batch -nx -ex 'info line from_clang' a.exe
# Tools that rewrite an image must understand it.
strip a.exe -o stripped.exe
prints 4 stripped.exe

link_c a.exe main.o other.o -Wl,--strip-debug
lacks debug show a.exe sections
has " D ${U}variable" nm a.exe
links_and_prints 4 main.o other.o -s
shows 0x0 a.exe symbol_count
has '\.a_long_:rw' show a.exe sections
link_c a.exe main.o other.o -Wl,--strip-debug,--enable-long-section-names
has '\.a_long_name:rw' show a.exe sections
link_c a.exe main.o other.o -Wl,--disable-long-section-names
has '\.a_long_:rw' show a.exe sections
