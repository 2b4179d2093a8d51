# tags: threaded
# The objects' name indexes become one, which LLVM's verifier finds complete.
not_with bfd "does not join name indexes"
only_on x86_64 i386
needs clang-22 llvm-dwarfdump-22
echo 'namespace outer { struct Shared { struct Inner { int x; } inner; int get() { return inner.x; } }; }' >shared.h
for name in one two three; do
    cat >$name.cc <<END
#include "shared.h"
namespace outer { struct Own_$name { long y; } own_$name; static int twice(int n) { return 2 * n; } }
int $name() { outer::Shared shared = {{1}}; return outer::twice(shared.get()); }
END
done
compile main.cc -fPIE <<<'int one(), two(), three(); int main() { return one() + two() + three() - 6; }'
read -ra common <<<"$TARGET_FLAGS -gdwarf-5 -gpubnames -fPIE -c"
check() {
    link_c exe main.o "$@" -Wl,--debug-names
    prints '' ./exe
    has '^No errors' llvm-dwarfdump-22 --verify exe
    llvm-dwarfdump-22 --debug-names exe >dump
    same 1 "$(grep -c '^Name Index' dump)"
    same 1 "$(grep -c 'String: .* "twice"' dump)"
    has 'CU count: 3' cat dump
    same 3 "$(llvm-dwarfdump-22 --find=twice exe | grep -c DW_TAG_subprogram)"
}
clang-22 "${common[@]}" one.cc two.cc three.cc
check one.o two.o three.o
link_c apart main.o one.o two.o three.o -Wl,--debug-names,--no-debug-names
same 3 "$(llvm-dwarfdump-22 --debug-names apart | grep -c '^Name Index')"

veld_only
clang-22 "${common[@]}" -fdebug-types-section one.cc two.cc
ld -r two.o three.o -o both.o
check one.o both.o -Wl,--compress-debug-sections=zstd
has 'Local TU count: 4' cat dump
link_c threaded main.o one.o both.o -Wl,--compress-debug-sections=zstd,--debug-names,--threads=4
same_bytes exe threaded
printf '.section .debug_names,""\n.long 40\n' | compile short.s
fails cc main.o one.o both.o short.o -Wl,--debug-names
says 'short.o: section .debug_names is truncated'
damage three.o -e 0 --debug-names --unresolved-symbols=ignore-all
