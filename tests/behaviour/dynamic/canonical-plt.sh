# A function has one address in every module, even when code that is not position-independent takes it.
shared libcompare.so <<'EOF'
#include <string.h>
int taken(void) { return 40; }
int only_called(void *a, void *b) { return (a == taken) + (b == strlen); }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
#include <string.h>
int taken(void), only_called(void *, void *);
int (*volatile pointer)(void);
int main(void) { pointer = taken; printf("%d\n", pointer() + only_called(taken, strlen)); }
EOF
recompile main.c main.o -fno-PIE
link_c exe -no-pie main.o libcompare.so
prints 42 ./exe
# On m68k a call and an address have one relocation.
if ! on_target m68k; then has ': 0+ +0 FUNC .* UND only_called' readelf --dyn-syms exe; fi
lacks 'COPY' readelf -r exe
link_c exe -no-pie main.o libcompare.so -Wl,-z,now,--hash-style=sysv
prints 42 ./exe

if on_target x86_64; then
    recompile main.c large.o -fno-PIE -mcmodel=large
    link_c exe -no-pie large.o libcompare.so
    prints 42 ./exe
    lacks 'COPY' readelf -r exe
fi
