# A seed decides the order. Constructors are shuffled too, but only within a priority.
not_with bfd "does not shuffle"
for i in $(seq 20); do echo "int f$i(void) { return $i; }"; done | compile many.c -fPIE -ffunction-sections
for name in a b c; do
    compile $name.c -fPIE <<END
int printf(const char *, ...);
__attribute__((constructor)) static void plain(void) { printf("$name"); }
__attribute__((constructor($(printf %d "'$name") + 100))) static void early(void) { printf("${name^}"); }
END
done
compile main.c -fPIE <<<'int puts(const char *), f7(void); int main(void) { puts(f7() == 7 ? "." : "?"); }'
objects=(main.o a.o b.o c.o many.o)
order() { nm -n "$1" | sed -n 's/.* T f\([0-9]\)/\1/p' | xargs; }
link_c seven "${objects[@]}" '-Wl,--shuffle-sections=.text*=7'
link_c again "${objects[@]}" '-Wl,--shuffle-sections=.text*=7'
link_c eight "${objects[@]}" '-Wl,--shuffle-sections=.text*=8'
prints ABCabc. ./seven
same_bytes seven again
[[ $(order seven) != "$(order eight)" && $(order seven) != "$(seq 20 | xargs)" ]] || fail "not shuffled: $(order seven)"

veld_only
prints_in_every_kind ABCcba. link_c "${objects[@]}" -Wl,--reverse-sections
same "$(seq 20 -1 1 | xargs)" "$(order exe-pie)"
link_c reversed -pie "${objects[@]}" '-Wl,--shuffle-sections=*=-1'
same_bytes reversed exe-pie
succeeds link_c random "${objects[@]}" -Wl,--shuffle-sections
link_c repeated "${objects[@]}" "-Wl,--shuffle-sections=$(sed -n "s/.*'\*=\([0-9]*\)'.*/\1/p" messages)"
same_bytes random repeated
has '^ABC[abc]{3}\.$' run ./random
