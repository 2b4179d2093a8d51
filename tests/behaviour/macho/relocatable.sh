# The output of -r links to the same program, by veld and by the references.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

not_with lld "has no -r"

check() {
    macho_compile one.cc <<'END'
inline int &counter() { static int value; return value; }
__attribute__((visibility("hidden"))) int hidden = 3;
static thread_local int local = 4;
const char *text = "shared text";
void callee();
int one() { try { callee(); } catch (int caught) { return caught; } return ++counter() + hidden + local++; }
__attribute__((constructor)) static void start() { printf("start "); }
END
    macho_compile two.cc -w <<'END'
inline int &counter() { static int value; return value; }
extern int hidden;
extern const char *text;
static int zeros[100], *volatile last = &zeros[99];
void callee() { *last += 1; }
int dead() { return 1; }
int two() { return ++counter() + hidden + *last + (text == "shared text"); }
END
    macho_compile main.cc <<<'int one(), two(); int main() { printf("%d ", one()); printf("%d", two()); }'
    macho_compile dwarf.s <<<$'.globl _dwarf\n.p2align 2\n_dwarf:\n.cfi_startproc\n.cfi_escape 0x2e, 0x10\nret\n.cfi_endproc\n.subsections_via_symbols'
    ld64 -r -o both.o one.o two.o dwarf.o
    has ' [a-z] _hidden' llvm-nm-22 both.o
    links_and_prints 'start 8 7' main.o both.o -lc++
    mv exe joined
    macho_link exe main.o one.o two.o dwarf.o -lc++
    same "$(macho_show exe unwind binds exports start)" "$(macho_show joined unwind binds exports start)"

    ld64 -r -o first.o one.o -keep_private_externs
    ld64 -r -o all.o main.o first.o two.o
    links_and_prints 'start 8 7' all.o -lc++ -dead_strip
    lacks dead llvm-nm-22 exe
}
on_each_cpu check arm64 x86_64
