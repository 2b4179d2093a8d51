# Nothing in the IR mentions the functions that code generation calls.
veld_only
only_on x86_64
# shellcheck source=../../lto-lib.sh
. "$ROOT/tests/lto-lib.sh"

check() {
    counter='inline int count() { static int calls; return ++calls; }'
    ir main.cc -fno-exceptions <<END
$counter
extern "C" int printf(const char *, ...);
volatile __int128 dividend = 84, divisor = 2;
struct Big { char bytes[100000]; } from, to;
int main() { count(); to = from; __asm__ volatile("" :: "r"(&to), "r"(&from) : "memory"); printf("%d %d\\n", (int)(dividend / divisor), to.bytes[0]); }
END
    compile divide.cc -fPIC <<<"$counter"'
extern "C" __int128 __divti3(__int128 a, __int128 b) { return (long)a / (long)b + 100 * count(); }'
    ir copy.c -fno-builtin <<<'void *memcpy(void *to, const void *from, unsigned long size) { *(char *)to = 7; return to; }'
    ir_archive rcs libruntime.a divide.o copy.o
    link_ir exe main.o libruntime.a
    prints '242 7' ./exe

    driver -c -fPIC divide.cc
    ir_archive rcs libruntime.a divide.o
    fails driver -o exe main.o libruntime.a
    says 'libruntime.a(divide.o)' 'needed only by the code that LTO generated'

    ir hook.c <<<'int hook(void) { return 9; }'
    compile divide.c -fPIC <<<'int hook(void); __int128 __divti3(__int128 a, __int128 b) { return hook(); }'
    ir_archive rcs libruntime.a divide.o copy.o
    fails driver -o exe main.o hook.o libruntime.a
    says 'undefined symbol: hook' 'hook.o defines it, but LTO' '-u hook'
    link_ir exe main.o hook.o libruntime.a -u hook
    prints '9 7' ./exe
}
with_each_compiler check
