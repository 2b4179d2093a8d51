# Compact unwind entries, personalities, LSDAs and __eh_frame agree with the references'.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

check() {
    macho_compile catcher.cc <<'END'
struct Guard { ~Guard() { puts("guard"); } };
void callee(int *);
inline int shared(int x) { try { callee(&x); } catch (int caught) { return caught; } return 0; }
int (*keeps_shared)(int) = shared;
int dead_catcher(int x) { try { callee(&x); } catch (...) { throw 1; } return 0; }
int main() { Guard guard; return keeps_shared(1); }
END
    macho_compile callee.cc -fomit-frame-pointer <<'END'
void callee(int *) {}
void (*volatile escape)(int *) = callee;
inline int shared(int x) { try { escape(&x); } catch (int caught) { return caught; } return 0; }
int (*also_keeps_shared)(int) = shared;
void large_frame() { int room[100000]; escape(room); }
void another_large_frame() { int room[200000]; escape(room); }
END
    # The escapes have no compact form, so these functions need DWARF.
    macho_compile dwarf.s <<'END'
.macro function name, cleans_up
.globl \name
.p2align 2
\name:
    .cfi_startproc
    .if \cleans_up
    .cfi_personality 155, ___gxx_personality_v0
    .cfi_lsda 16, \name\()_table
    .endif
    nop
    .cfi_escape 0x2e, 0x10
    ret
    .cfi_endproc
.endm
function _dead_dwarf, 1
function _plain_dwarf, 0
function _dwarf_with_table, 1
.globl _no_rules
_no_rules: ret
.section __TEXT,__gcc_except_tab
_dead_dwarf_table: .long 1
_dwarf_with_table_table: .long 2
.subsections_via_symbols
END
    links_and_prints guard catcher.o callee.o dwarf.o -lc++
    has '_dwarf_with_table: DWARF .* personality ___gxx_personality_v0 .* lsda _dwarf_with_table_table' macho_show exe unwind
    has '_main: compact .* lsda GCC_except_table' macho_show exe unwind
    frames=$(otool --unwind-info --dwarf=frames exe | grep -c ' FDE ')
    links_and_prints guard catcher.o callee.o dwarf.o -lc++ -dead_strip -u _dwarf_with_table -u _plain_dwarf
    lacks dead llvm-nm-22 exe
    holds "$(otool --dwarf=frames exe | grep -c ' FDE ') < $frames"
}
on_each_cpu check

# More functions than a page of __unwind_info holds, with more encodings than its table of common ones.
{
    for number in $(seq 2500); do
        printf '_f%d:\n.cfi_startproc\n.cfi_def_cfa_offset %d\nret\n.cfi_endproc\n' "$number" $((number % 400 * 16))
    done
    echo .subsections_via_symbols
} | macho_compile many.s
macho_link libmany.dylib -dylib many.o
same 2500 "$(macho_show libmany.dylib unwind | wc -l)"

# Personality routines may be in the same object, even as locals, and there is room for three.
ARCH=x86_64
personalities() {
    for name; do
        printf '_%s: ret\n' "$name"
        printf '.section __LD,__compact_unwind,regular,debug\n.quad Lby_%s\n.long 1, 0x02010000\n.quad _%s, 0\n' "$name" "$name"
        printf '.text\n_by_%s:\nLby_%s: ret\n' "$name" "$name"
    done
    echo .subsections_via_symbols
}
personalities first second third | macho_compile three.s
# ld64 looks for a global of that name.
REFERENCES=lld macho_link libthree.dylib -dylib three.o
has '_by_third: compact .*personality _third' macho_show libthree.dylib unwind
personalities first second third fourth | macho_compile four.s
refuses 'too many personality routines' -dylib four.o
