# Functions whose code is equal still differ if they catch different things, or only one can be unwound.
not_on "ppc64" "folded functions keep their own descriptors"
not_with bfd "does not fold"
compile bare.c -O1 -fPIE -ffunction-sections -fno-asynchronous-unwind-tables -fno-unwind-tables <<'END'
void raise_it(void);
int pass_bare(void) { raise_it(); return 1; }
END
compile unwound.c -O1 -fPIE -ffunction-sections -fexceptions <<'END'
void raise_it(void);
int pass_unwound(void) { raise_it(); return 1; }
END
compile main.cc -O1 -fPIE -ffunction-sections -fno-inline <<'END'
extern "C" int printf(const char *, ...), pass_unwound();
struct Apple {};
struct Pear {};
bool throws_pear;
extern "C" {
void raise_it() { if (throws_pear) throw Pear(); throw Apple(); }
}
template <class Fruit, int Copy> int catches() { try { raise_it(); } catch (Fruit &) { return 1; } return 0; }
int outcome(int (*function)()) { try { return function(); } catch (...) { return 2; } }
int main() {
    int (*volatile functions[])() = {catches<Apple, 0>, catches<Pear, 0>, catches<Pear, 1>};
    throws_pear = true;
    for (auto function : functions) printf("%d ", outcome(function));
    printf("%d %d", functions[0] == functions[1], functions[1] == functions[2]);
    printf(" %d\n", outcome(pass_unwound));
}
END
not_with lld "does not compare unwind records"
prints_in_every_kind '2 1 1 0 1 2' link_cxx bare.o unwound.o main.o -Wl,--icf=all
# No two unwind records cover one address.
same '' "$(readelf --debug-dump=frames exe-pie | grep -o ' pc=.*' | sort | uniq -d)"
