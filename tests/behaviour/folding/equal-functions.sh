# Functions fold if their bytes are equal and they refer to equal things, even to each other.
not_on "ppc64" "folded functions keep their own descriptors"
cat >shapes.h <<'END'
#define COMMON(P)                                                       \
    int P##_odd(int);                                                   \
    int P##_even(int n) { return n ? P##_odd(n - 1) : 1; }              \
    int P##_odd(int n) { return n ? P##_even(n - 1) : 0; }              \
    static int P##_local(int n) { return n * 7; }                       \
    int P##_scaled(int n) { return P##_local(n); }                      \
    const char *P##_text(void) { return "the same text"; }              \
    static int P##_counter;                                             \
    int P##_count(void) { return ++P##_counter; }                       \
    int P##_leaf(void);                                                 \
    int P##_middle(void) { return P##_leaf() + 1; }                     \
    int P##_top(void) { return P##_middle() + 2; }
END
compile a.c -fPIE -ffunction-sections -fdata-sections <<'END'
#include "shapes.h"
COMMON(a)
int a_leaf(void) { return 10; }
const char *a_other(void) { return "one"; }
END
compile b.c -fPIE -ffunction-sections -fdata-sections <<'END'
#include "shapes.h"
COMMON(b)
int b_leaf(void) { return 20; }
const char *b_other(void) { return "two"; }
END
compile main.c -fPIE <<'END'
int printf(const char *, ...), a_even(int), b_even(int), b_scaled(int), a_count(void), b_count(void), a_top(void), b_top(void);
const char *b_text(void), *a_other(void), *b_other(void);
int main(void) {
    a_count();
    printf("%d %d %d %d ", a_even(4), b_even(7), b_scaled(3), b_count());
    printf("%d %d %s %s %s\n", a_top(), b_top(), a_other(), b_other(), b_text());
}
END
not_with bfd "does not fold"
expected='1 0 21 1 13 23 one two the same text'
prints_in_every_kind "$expected" link_c main.o a.o b.o -Wl,--icf=all
folded() { [[ $(address_of "$1" "a_$2") == "$(address_of "$1" "b_$2")" ]]; }
for name in even odd local scaled; do folded exe-pie $name || fail "$name is not folded"; done
for name in count top middle other; do ! folded exe-pie $name || fail "$name is folded"; done

succeeds link_c kept main.o a.o b.o -Wl,--icf=all,--keep-unique=b_scaled,--print-icf-sections
prints "$expected" ./kept
says 'selected section a.o:(.text.a_even)' '  removing identical section b.o:(.text.b_even)'
! folded kept scaled || fail "--keep-unique is ignored"

link_c undone main.o a.o b.o -Wl,--icf=all,--icf=none
! folded undone even || fail "--icf=none is ignored"
fails ld -r --icf=all a.o b.o -o both.o

veld_only
link_c undone main.o a.o b.o -Wl,--icf=all,--no-icf
! folded undone even || fail "--no-icf is ignored"
silently link_c quiet main.o a.o b.o -Wl,--icf=all,--print-icf-sections,--no-print-icf-sections
link_c relocs main.o a.o b.o -Wl,--icf=all,--emit-relocs
prints "$expected" ./relocs
has "no global symbol 'mistyped'" link_c warned main.o a.o b.o -Wl,--icf=all,--keep-unique=mistyped
