# Archives in other forms, the objects of dlltool, compressed DWARF, very many relocations and sorted commons.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
veld_only
compile_value_printer
compile a-member-with-a-long-name.c -g <<<'int value(void) { return 7; }'
member=a-member-with-a-long-name.o
llvm-ar-22 rc --format=coff microsoft.lib $member
links_and_prints 7 main.o -L. -lmicrosoft
ar rcT thin.a $member
links_and_prints 7 main.o thin.a

recompile a-member-with-a-long-name.c packed.o -g3 -Wa,--compress-debug-sections
has zdebug readobj --sections packed.o
link_c a.exe main.o packed.o
has 'DW_AT_name.*"value"' llvm-dwarfdump-22 --name=value a.exe

printf '%s\n' 'LIBRARY library.dll' EXPORTS value >library.def
"$TRIPLE-dlltool" -d library.def -e table.o -y delayed.a
link_c library.dll -shared $member table.o
links_and_prints 7 main.o library.dll
links_and_prints 7 main.o delayed.a -Wl,--gc-sections
refuses 'export table already' cc -shared $member table.o library.def

machine=i386:x86-64
if on_target i386; then machine=i386; fi
llvm-dlltool-22 -m $machine -d library.def -l short.a
links_and_prints 7 main.o -Wl,--whole-archive short.a -Wl,--no-whole-archive

compile many.c <<'END'
__attribute__((weak)) int first(void) { return 1; }
__attribute__((weak)) int second(void) { return 2; }
int third(void) { return 2; }
int (*table[70000])(void) = {[0 ... 69999] = third};
int value(void) { return first() + 10 * second() + 100 * table[69999](); }
END
links_and_prints 221 main.o many.o
compile strong.c <<<'int second(void) { return 3; }'
links_and_prints 231 main.o many.o strong.o

compile commons.c -fcommon <<<'char small; _Alignas(32) char large[32]; int value(void) { return &small < large; }'
links_and_prints 1 main.o commons.o -Wl,--sort-common=ascending
links_and_prints 0 main.o commons.o -Wl,--sort-common
