veld_only
not_on ppc64 "reports name a function's descriptor, not its code"
compile_start
cat >shared.h <<'END'
int counter = 1;
int twice(int n)
{
    return 2 * n;
}
END
compile a.c -g <<<$'#include "shared.h"\nint tentative;'
compile b.c -g <<<$'#include "shared.h"\n\nint tentative;'
fails ld start.o a.o b.o
says 'duplicate symbol: counter' "defined at shared.h:1 ($PWD/shared.h:1)" '>>>            b.o:(counter)' \
    'both objects include shared.h, which defines it; declare it extern' \
    'duplicate symbol: twice' 'defined at shared.h:3 ' 'make it inline or static' \
    'duplicate symbol: tentative' 'defined at a.c:2 ' 'defined at b.c:3 ' '-fcommon'

fails ld start.o start.o
says 'defined in start.o:(_start)' 'hint: start.o is given to the link twice'
cp a.o copy.o
fails ld start.o a.o copy.o
says 'hint: a.c is compiled into both objects'
