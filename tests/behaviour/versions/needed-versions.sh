# The loader refuses a library that lacks a version that the program used.
needs_glibc "whose loader ignores versions"
compile main.c -fPIE <<<'int printf(const char *, ...), a(void), b(void), c(void); int main(void) { printf("%d\n", a() + b() + c()); }'
echo 'A1 { a; }; A2 { b; } A1; UNUSED { unused; };' >ab.map
echo 'C1 { c; };' >c.map
shared libab.so -Wl,--version-script=ab.map <<<'int unused; int a(void) { return 30; } int b(void) { return 10; }'
shared libsee.so -Wl,--version-script=c.map <<<'int c(void) { return 2; }'
link_c exe main.o libab.so libsee.so
prints 42 ./exe
lacks UNUSED readelf -V exe

echo 'A1 { a; b; };' >ab.map
link_c libab.so -shared libab.o -Wl,--version-script=ab.map
fails run ./exe
says A2 'not found'
