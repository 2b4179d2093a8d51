# Options change whether C names have an underscore, and whether the image records a time.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
veld_only
compile marked.c -fleading-underscore <<<'int mainCRTStartup(void) { return 0; }'
recompile marked.c plain.o -fno-leading-underscore
link_direct a.exe marked.o --leading-underscore
refuses 'entry symbol _mainCRTStartup' ld plain.o --leading-underscore
link_direct a.exe plain.o --no-leading-underscore
refuses 'entry symbol mainCRTStartup' ld marked.o --no-leading-underscore

export SOURCE_DATE_EPOCH=4660
ld -o a.exe plain.o --no-leading-underscore --insert-timestamp
has 'TimeDateStamp.*\(0x1234\)' readobj --file-headers a.exe
ld -o a.exe plain.o --no-leading-underscore --insert-timestamp --no-insert-timestamp
has 'TimeDateStamp.*\(0x0\)' readobj --file-headers a.exe
