compile weak.c -fPIE <<<'__attribute__((weak)) int missing(void); int main(void) { return missing ? missing() : 0; }'
compile strong.c -fPIE <<<'int missing(void); int strong(void) { return missing(); }'
fails cc -o exe weak.o strong.o
says undefined missing
fails cc -o exe strong.o weak.o
says undefined missing
