# A DLL works when its address is taken, and the options that choose addresses are obeyed.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
cat >template.c <<'END'
static int numbers[3000] = {[2999] = N};
static int twice(int n) { return 2 * n; }
static int *volatile pointers[2000] = {[0] = numbers, [1999] = &numbers[2999]}, (*volatile const function)(int) = twice;
extern char __ImageBase[];
EXPORT int NAME(void *module) { return module == __ImageBase ? function(*pointers[1999]) : -1; }
END
dll first -Wl,--image-base=0x20000000 < <(echo $'#define N 1\n#define NAME first'; cat template.c)
dll second -Wl,--image-base=0x20000000,--disable-dynamicbase,--enable-reloc-section < <(echo $'#define N 2\n#define NAME second'; cat template.c)
shows 0x20000000 first.dll base
shows 0x20000000 second.dll base
compile main.c <<'END'
int first(void *), second(void *);
int main(void) { printf("%d %d\n", first(GetModuleHandleA("first")), second(GetModuleHandleA("second"))); }
END
links_and_prints '2 4' main.o -L. -lfirst -lsecond
holds "$(show a.exe base_relocations) > 0 && !($(show a.exe flags) & 1) && $(show a.exe dll_flags) & 0x40"
links_and_prints '2 4' main.o -L. -lfirst -lsecond -Wl,--disable-reloc-section,--image-base=0x1230000
shows '0x1230000 0' a.exe base base_relocations
holds "$(show a.exe flags) & 1 && !($(show a.exe dll_flags) & 0x40)"

link_c one.dll -shared first.o -Wl,--enable-auto-image-base
link_c two.dll -shared first.o -Wl,--enable-auto-image-base
holds "$(show one.dll base) != $(show two.dll base) && $(show one.dll base) % 0x10000 == 0"
link_c one.dll -shared first.o -Wl,--disable-auto-image-base
holds "$(show one.dll base) == (WORD == 8 ? 0x180000000 : 0x10000000)"
