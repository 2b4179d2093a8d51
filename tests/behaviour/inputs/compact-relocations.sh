# CREL objects link to the same bytes as the usual form.
only_on x86_64
needs clang-22
not_with bfd "does not read CREL"
cat >main.cc <<'EOF'
extern "C" int printf(const char *, ...);
template <int N> struct Box { virtual int get() { return N; } };
static const char *names[] = {"zero", "one", "two"};
struct { char gap[70000]; const char **last; } far = {{1}, names + 2};
int main() {
    try { throw Box<42>().get(); } catch (int n) { printf("%d %s\n", n, *far.last); }
}
EOF
clang-22 -c -g -gno-record-command-line -fPIE -o plain.o main.cc
clang-22 -c -g -gno-record-command-line -fPIE -o compact.o main.cc -Wa,--crel,--allow-experimental-crel
has '\.crel\.text' readelf -S compact.o
link_cxx plain plain.o
link_cxx compact compact.o
prints '42 two' ./compact
same_bytes plain compact
ld -r -o joined.o compact.o
link_cxx joined joined.o
prints '42 two' ./joined
if linker_is veld; then damage compact.o -r; fi
