# tags: threaded
seq 0 599 | sed 's/.*/int d& = 1; int f&(void) { return &; }/' | shared libmany.so
{
    seq 0 599 | sed 's/.*/extern int d&; int f&(void);/'
    echo 'int value(void) { return 0'
    seq 0 599 | sed 's/.*/+ (f&() == &) + d&/'
    echo '; }'
} | compile value.c -fPIE
compile_value_printer
for hash in gnu sysv both; do
    link_c libmany.so -shared libmany.o "-Wl,--hash-style=$hash"
    link_c exe main.o value.o libmany.so "-Wl,--hash-style=$hash"
    prints 1200 ./exe
done
