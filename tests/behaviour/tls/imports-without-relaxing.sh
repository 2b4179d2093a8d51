only_on x86_64 i386
veld_only
shared libcounter.so <<<'__thread int counter = 40;'
compile_value_printer
for dialect in gnu:DTPMOD gnu2:DESC; do
    compile value.c -fPIC "-mtls-dialect=${dialect%:*}" <<<'extern __thread int counter; static __thread int own = 2; int value(void) { return counter + own++; }'
    link_c exe main.o value.o libcounter.so
    lacks "${dialect#*:}" readelf -r exe
    link_c exe main.o value.o libcounter.so -Wl,--no-relax
    has "${dialect#*:}.* counter" readelf -r exe
    prints 42 ./exe
done
