# An ARM64 branch of each kind reaches a target beyond its range, forwards and backwards.
only_on x86_64
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
# shellcheck source=../../pe/arm64-lib.sh
. "$PE_TESTS/arm64-lib.sh"
clang_compile start.c -O1 <<<'int first(int); int mainCRTStartup(void) { printf("%d\n", first(0)); return 0; }'
clang_compile first.s <<'END'
.globl first, back
first: add w0, w0, 1
    tbnz w0, 0, second
    brk 0
back: add w0, w0, 8
    ret
END
clang_compile second.s <<'END'
.globl second
second: add w0, w0, 2
    cbnz w0, third
    brk 0
END
clang_compile third.s <<<$'.globl third\nthird: add w0, w0, 4\nb back'
clang_compile gap.s <<<'.space 0x200000'
arm64_link a.exe start.o first.o gap.o second.o third.o
prints 15 a.exe
if linker_is veld; then has '^ .text.* linker stubs$' ld start.o first.o gap.o second.o third.o libhost.a -M; fi
for ((i = 0; i < 65; i++)); do ln gap.o gap-$i.o; done
arm64_link a.exe first.o gap.o second.o gap-*.o third.o start.o
prints 15 a.exe
