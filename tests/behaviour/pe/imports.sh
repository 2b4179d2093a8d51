# Libraries are found by MinGW's rules, and a DLL's variables can be used without dllimport.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
dll library <<<'int table[3] = {1, 2, 3}; struct { int a, b; } pair = {4, 5}; int value(void) { return 6; }'
compile automatic.c -O1 <<'END'
extern int table[];
extern struct { int a, b; } pair;
int *in_data = &table[2], *const volatile in_constants = &pair.b;
int main(void) { table[0] += 6; printf("%d %d %d %d\n", table[0], table[1], *in_data, *in_constants); }
END
links_and_prints '7 2 3 5' automatic.o -L. -llibrary -Wl,--enable-auto-import,--enable-runtime-pseudo-reloc
links_and_prints '7 2 3 5' automatic.o library.dll -Wl,--gc-sections
refuses table cc automatic.o -L. -llibrary -Wl,--disable-auto-import
refuses pseudo-reloc cc automatic.o -L. -llibrary -Wl,--disable-runtime-pseudo-reloc

compile_value_printer
archive static.a <<<'int value(void) { return 8; }'
mkdir lib
cp library.dll lib/cygname.dll
link_c a.exe main.o -Llib -lname -Wl,--dll-search-prefix=cyg
has 'library.dll:value|cygname.dll:value' show a.exe imports
# Each name is preferred to those before it.
cp library.dll lib/name.dll
links_and_prints 6 main.o -Llib -lname
cp static.a lib/name.lib
links_and_prints 8 main.o -Llib -lname
cp liblibrary.dll.a lib/libname.dll.a
cp static.a lib/libname.a
links_and_prints 6 main.o -Llib -lname
links_and_prints 8 main.o -Llib -Wl,-Bstatic -lname -Wl,-Bdynamic

compile_hello
link_c a.exe hello.o -L. -llibrary
lacks library show a.exe libraries

# A static library serves code that was compiled to import from a DLL.
not_with bfd "has no local imports"
compile imported.c <<<'IMPORT int value(void); int main(void) { printf("%d\n", value()); }'
links_and_prints 8 imported.o static.o
