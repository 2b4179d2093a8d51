# tags: threaded
veld_only
not_on ppc64 "reports name a function's descriptor, not its code"
compile main.c <<<'int first(void), maybe(void) __attribute__((weak)); int _start(void) { return first() + maybe(); }'
compile first.cc -fno-exceptions <<<'int second(int); extern "C" int first() { return second(1); }'
compile second.cc -fno-exceptions <<<'int second(int n) { return n; }'
compile forced.c <<<'int forced;'
compile spare.c <<<'int maybe(void) { return 0; }'
compile empty.c <<<''
ar rcs libparts.a second.o empty.o first.o forced.o spare.o
shared libother.so <<<'int first(void) { return 0; }'
link() { ld main.o libparts.a libother.so -u forced --allow-shlib-undefined --threads=3 "$@"; }

same 'main.o libparts.a(second.o) libparts.a(first.o) libparts.a(forced.o) libother.so' "$(link --trace | xargs)"

same 'trace-symbol: main.o: reference to first
trace-symbol: main.o: reference to maybe (weak)
trace-symbol: libparts.a(first.o): definition of first (chosen)
trace-symbol: libparts.a(spare.o): definition of maybe (not extracted)
trace-symbol: libother.so: definition of first (not chosen)' "$(link -y first --trace-symbol=maybe -y unknown)"

link --why-extract=why.tsv
same $'reference\textracted\tsymbol
libparts.a(first.o)\tlibparts.a(second.o)\tsecond(int)
main.o\tlibparts.a(first.o)\tfirst
--undefined\tlibparts.a(forced.o)\tforced' "$(<why.tsv)"

same $'members\textracted\tarchive\n5\t3\tlibparts.a' "$(link --print-archive-stats=-)"
has $'^main.o:\\(.text\\)\tlibparts.a\\(first.o\\):\\(.text\\)\tu\tfirst$' link --print-dependencies

# The answers matter most when the link fails.
fails ld main.o first.o first.o -t -y first --why-extract=-
says 'first.o: definition of first (not chosen)' $'reference\textracted' 'duplicate symbol'
fails link --why-extract=no/such/folder -o unwritten
says 'cannot write no/such/folder'
absent unwritten
