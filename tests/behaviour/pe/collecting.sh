# --gc-sections drops what nothing reaches, and --icf joins what is identical.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
compile main.c -O1 -fno-ipa-icf -fno-inline -g -ffunction-sections -fdata-sections <<'END'
int unused_data[5000] = {1};
int unused(void) { return unused_data[0] + (LoadLibraryA("x") != 0); }
int named(void) { return 5; }
EXPORT int exported(void) { return 6; }
__attribute__((constructor)) static void start(void) { printf("start "); }
int left(int n) { return printf("%d ", n); }
int right(int n) { return printf("%d ", n); }
int main(void) { left(1), right(2), puts("end"); }
END
succeeds cc main.o -Wl,--gc-sections,--print-gc-sections "-Wl,-u,${U}named"
assert_linker a.exe
says main.o
prints 'start 1 2 end' a.exe
has " ${U}named\$" nm a.exe
shows exported a.exe exports

veld_only
lacks "${U}unused" nm a.exe
clang_compile twins.c -O1 -ffunction-sections <<'END'
#define TWIN(name, n) __attribute__((noinline)) int name(int x) { return printf("%d ", x * n); }
TWIN(called_1, 3) TWIN(called_2, 3) TWIN(taken_1, 5) TWIN(taken_2, 5) TWIN(different, 7)
int (*volatile pointers[])(int) = {taken_1, taken_2};
int main(void) { called_1(1), called_2(2), different(1), printf("%d\n", pointers[0] == pointers[1]); }
END
distance() { echo $(($(address_of a.exe "${U}called_1") - $(address_of a.exe "${U}called_2"))); }
links_and_prints '3 6 7 0' twins.o
holds "$(distance) != 0"
links_and_prints '3 6 7 0' twins.o -Wl,--icf=safe
same 0 "$(distance)"
links_and_prints '3 6 7 1' twins.o -Wl,--icf=all,--gc-sections
same 0 "$(distance)"
links_and_prints 'start 1 2 end' main.o -Wl,--icf=all

# These two have the same code, and differ only in what they catch.
cat >catching.cc <<'END'
template <class T> __attribute__((noinline)) int catches(void (*function)()) { try { function(); } catch (T) { return 1; } return 0; }
static void raise() { throw 1; }
int main() {
    printf("%d ", catches<int>(raise));
    try { catches<char>(raise); } catch (int) { puts("passed"); }
}
END
for compiler in cc clang; do
    $compiler -c -O1 -ffunction-sections -include "$PE_TESTS/system.h" catching.cc
    link_cxx a.exe catching.o -Wl,--icf=all,--gc-sections
    prints '1 passed' a.exe
done
