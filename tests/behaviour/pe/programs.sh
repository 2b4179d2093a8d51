# C programs from gcc and clang run: data of each kind, constructors in order, and every kind of object.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
compile main.c -g <<'END'
extern int zeros[1000], number, *pointer;
extern const char text[];
int value(void);
__attribute__((constructor(200))) static void second(void) { printf("200 "); }
__attribute__((constructor)) static void third(void) { printf("plain "); }
__attribute__((destructor)) static void last(void) { puts("end"); }
int main(int count, char **words) { printf("%s %d %d %d %s ", text, zeros[999] + number, *pointer, value(), words[count - 1]); }
END
cat >data.c <<'END'
int zeros[1000], number = 5, *pointer = &number;
const char text[] = "text";
__attribute__((constructor(101))) static void first(void) { printf("101 "); }
int value(void) { return 7; }
END
recompile data.c data.o
recompile data.c big.o -Wa,-mbig-obj -ffunction-sections -fdata-sections
clang -c -g -include "$PE_TESTS/system.h" main.c -o clang.o
ar rcs libdata.a data.o
ar rcsT libthin.a big.o
expected='101 200 plain text 5 5 7 word end'

cc main.o data.o
assert_linker a.exe
prints "$expected" a.exe word
has '\.text:rx .*\.rdata:r ' show a.exe sections
link_c 'thin é.exe' main.o -L. -lthin -s
prints "$expected" 'thin é.exe' word
link_with clang by-clang.exe clang.o -L. -ldata
prints "$expected" by-clang.exe word

compile window.c <<<'int __stdcall wWinMain(void *self, void *old, short *line, int show) { return puts("wide") < 0; }'
links_and_prints wide window.o -mwindows -municode
shows 0x2 a.exe subsystem

# With no -m, the first input says what to link for.
veld_only
compile_start
"$LINKER" start.o -o inferred.exe
link_direct told.exe start.o
same_bytes told.exe inferred.exe

XDG_CACHE_HOME=$TMPDIR "$LINKER" run "$TRIPLE-gcc" main.o data.o -o by-run.exe
assert_linker by-run.exe
