mkdir out
compile start.c <<<'char big[1 << 20] = {1}; void _start(void) {}'
limited() (trap '' XFSZ && ulimit -f 64 && "$@")
fails limited ld -o out/exe start.o
veld_says out/exe 'too large'
same '' "$(ls -A out)"
