# Objects that disagree on the size of enums or of wchar_t get a warning, which options silence.
# tags: freestanding
only_on arm
not_with lld 'does not warn'
bare_compile plain.c <<<'void _start(void) {}'
bare_compile enums.c -fshort-enums <<<'void enums(void) {}'
bare_compile wide.c -fshort-wchar <<<'void wide(void) {}'
bare_compile either.s <<<'.eabi_attribute 26, 3; .section .note.GNU-stack'
succeeds ld -o exe either.o plain.o enums.o wide.o
says enums.o wide.o enum wchar_t
lacks either.o cat messages
silently ld -o exe plain.o either.o
lacks enum ld -o exe plain.o enums.o wide.o --no-enum-size-warning
lacks wchar_t ld -o exe plain.o enums.o wide.o --no-wchar-size-warning
silently ld -o exe plain.o enums.o wide.o --no-warn-mismatch
