only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
compile_value_printer -g
shared libvalue.so <<<'int value(void) { return 1; }'
link=(cc "${usual_flags[@]}" main.o -L. -lvalue)
prepares 1
shared libvalue.so <<<'int value(void) { __asm__(".fill 100, 1, 0x90"); return 2; }'
relinks_with "(reused|$PATCHED)" 2
echo 'V2 { value; };' >versions
shared libvalue.so -Wl,--version-script=versions <<<'int value(void) { return 3; }'
falls_back 'libvalue|library' 3
shared libvalue.so <<<'int renamed(void) { return 4; }'
fails_like_full_link

# The program's copy of a variable must be as aligned as the library now assumes.
shared libvalue.so <<<'char before = 1, block[24] = {1};'
edit value.c -fno-PIC <<<'extern char block[]; int value(void) { return (long)block % 2048 == 0; }'
link+=(-no-pie value.o)
prepares 0
shared libvalue.so <<<'char before = 1; _Alignas(2048) char block[24] = {1};'
falls_back libvalue 1
