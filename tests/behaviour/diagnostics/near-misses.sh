veld_only
not_on ppc64 "reports name a function's descriptor, not its code"
compile main.cc <<'END'
extern "C" void recieve(), Shout(), from_cxx(), private_c(), in_archiv(), fo(), unrelated();
void from_c(int), private_cxx(int), anonymous(), calculat(int);
extern int limit;
namespace geo {
struct Box { void grow(int), forgot_scope(char); int area(); static int count; };
}
template <class T> void generic(T);
extern "C" void _start()
{
    recieve(), Shout(), from_cxx(), private_c(), in_archiv(), fo(), unrelated();
    from_c(limit), private_cxx(geo::Box::count), anonymous(), calculat(1), generic(1);
    geo::Box box;
    box.grow(1), box.forgot_scope(1), box.area();
}
END
compile c.c -g <<'END'
void receive(void) {}
void shout(void) {}
void from_c(int n) {}
void fa(void) {}
static void private_c(void) {}
END
compile cxx.cc -g <<'END'
namespace geo {
struct Box { void grow(long); int area() const; };
void Box::grow(long) {}
int Box::area() const { return 0; }
}
void forgot_scope(char) {}
void from_cxx() {}
void calculate(int) {}
static void private_cxx(int) {}
namespace { void anonymous() {} }
const int limit = 3;
const void *keep[] = {(void *)private_cxx, (void *)anonymous, &limit};
END
archive libunused.a <<<'void in_archive(void) {}'
fails ld main.o c.o cxx.o libunused.a

# The message about one symbol.
about() { awk -v first="veld: error: undefined symbol: $1" '/^veld/ { shown = $0 == first } shown' messages; }

has 'hint: did you mean receive\?' about recieve
has 'defined at c.c:1 ' about recieve
has 'did you mean shout\?' about Shout
has 'did you mean calculate\(int\)\?' about 'calculat(int)'
has 'did you mean in_archive\?' about in_archiv
has 'defined in libunused.a\(libunused.o\)' about in_archiv
has 'did you mean geo::Box::grow\(long\)\?' about 'geo::Box::grow(int)'
has 'did you mean geo::Box::area\(\) const\?' about 'geo::Box::area()'
has 'did you mean forgot_scope\(char\)\? \(its class or namespace' about 'geo::Box::forgot_scope(char)'
has 'from_c is defined with C linkage; .* declare it extern "C"' about 'from_c(int)'
has 'from_cxx\(\) is defined with C\+\+ linkage' about from_cxx
has 'defined, but static, so' about private_c
has 'defined at c.c:5 ' about private_c
has 'defined, but static, so' about 'private_cxx(int)'
has 'in an anonymous namespace' about 'anonymous()'
has 'const without extern' about limit
has 'defined at cxx.cc:11 ' about limit
has 'a template must be defined where it is used' about 'void generic<int>(int)'
has 'static data member' about geo::Box::count
for name in fo unrelated; do
    has 'referenced by' about $name
    lacks hint about $name
done

# Hints belong to errors: a link that succeeds does not search for them.
lacks hint ld main.o c.o cxx.o --warn-unresolved-symbols
