not_on ppc64 "reports name a function's descriptor, not its code"
compile main.cc -fPIE <<<'namespace ns { int missing(int); } int main() { return ns::missing(1); }'
archive libpart.a <<<'extern int absent_data; int *part = &absent_data;'
fails cc -o exe main.o -Wl,-u,part libpart.a
says 'ns::missing(int)' main.o absent_data libpart.a libpart.o
veld_says 'error: undefined symbol: ns::missing(int)' 'referenced by main.o:(main)' 'libpart.a(libpart.o):(part)'
absent exe
fails cc -o exe main.o -Wl,--no-demangle
says _ZN2ns7missingEi
