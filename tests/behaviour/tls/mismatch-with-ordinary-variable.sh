not_with lld "does not compare the two"
compile user.c -fPIE <<<'extern __thread int confused; int main(void) { return confused; }'
compile definition.c -fPIE <<<'int confused = 1;'
fails cc -o exe user.o definition.o
says confused TLS
