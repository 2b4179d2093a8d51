# tags: threaded
compile one.c -fPIE -O2 <<'EOF'
const char *one(void) { return "a shared string"; }
const char *inside(void) { return "a shared string" + 9; }
const char *table[] = {"", "only here", "a shared string" + 2};
EOF
compile main.c -fPIE -O2 <<'EOF'
int printf(const char *, ...);
extern const char *one(void), *inside(void), *table[];
int main(void) {
    const char *volatile mine = "a shared string";
    printf("%d %s [%s] %s, %s\n", one() == mine, inside(), table[0], table[1], table[2]);
}
EOF
for level in -O1 -O2; do
    link_c exe main.o one.o "-Wl,$level"
    prints '1 string [] only here, shared string' ./exe
    same 1 "$(grep -ao 'a shared string' exe | wc -l)"
done
