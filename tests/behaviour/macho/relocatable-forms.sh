# -r keeps every form of reference and of symbol, so that each linker makes the same program of its output.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

not_with lld "has no -r"
# ld64.lld takes the address of the header off an absolute symbol.
export MACHO_IGNORE=lld:exports

check() {
    macho_compile first.c -fcommon <<'END'
#define OPAQUE __attribute__((noinline))
int tentative[2];
extern int not_on_this_system __attribute__((weak_import));
static volatile struct { char byte; short half; int word; } fields;
static const char *volatile tail = &"same text"[5];
OPAQUE __attribute__((weak)) int choice(void) { return 1; }
OPAQUE static int pick(int n) { switch (n) { case 0: return puts("a"); case 1: return putchar('b'); case 2: return fields.word; case 3: exit(1); case 4: return optind; } return 0; }
static int (*volatile pointer)(int) = pick;
int first(void)
{
    fields.byte = 1, fields.half = 2, fields.word = 3;
    tentative[1] = 4;
    return printf("%s %d %d %d ", tail, fields.byte + fields.half + pointer(2), choice(), &not_on_this_system != 0);
}
END
    macho_compile second.c -fcommon <<'END'
_Alignas(64) int tentative[40];
extern const int distances[];
int first(void);
int choice(void) { return 2; }
int main(void)
{
    first();
    printf("%s %d %d %d", "same text", tentative[1], (int)((long)tentative % 64), *(const int *)((const char *)distances + distances[1]));
}
END
    macho_compile table.s <<'END'
.linker_option "-lc++"
.const
.globl _distances, _inside, _absolute
.p2align 2
_distances: .long 0
.alt_entry _inside
_inside: .long _target - _distances
.data
.p2align 2
.long 0
_target: .long 5
_absolute = 0x1234
.no_dead_strip _absolute
.subsections_via_symbols
END
    expected='text 6 2 0 same text 4 0 5'
    ld64 -r -o joined.o first.o second.o table.o
    has 'C _tentative' llvm-nm-22 joined.o
    has 'alt entry.* _inside' llvm-nm-22 -m joined.o
    has '0*1234 A _absolute' llvm-nm-22 joined.o
    has 'lc\+\+' otool --private-headers joined.o
    same 1 "$(grep -ao 'same text' joined.o | wc -l)"
    links_and_prints "$expected" joined.o -dead_strip

    ld64 -r -o again.o joined.o -x -alias _first _other
    lacks _pick llvm-nm-22 again.o
    same "$(macho_address again.o _first)" "$(macho_address again.o _other)"
    links_and_prints "$expected" again.o

    # An object that cannot be split keeps its losing weak definition, and the code that follows it.
    macho_compile whole.s <<<$'.globl _choice\n.weak_definition _choice\n.p2align 2\n_choice: ret\n_after: ret'
    ld64 -r -o whole-joined.o whole.o first.o table.o
    lacks SUBSECTIONS otool --private-header whole-joined.o
    links_and_prints "$expected" second.o whole-joined.o
}
on_each_cpu check arm64 x86_64 arm64e

veld_only
macho_hello -g
succeeds ld64 -r -o joined.o hello.o
says 'debug information' hello.o
silently ld64 -r -o joined.o hello.o -S
refuses _puts -r hello.o -alias _puts _other
refuses 'duplicate symbol' -r hello.o hello.o
