# The library links for Windows from memory to memory, and writes no file.
only_on x86_64
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
veld_only
compile start.c <<<'int value(void); int mainCRTStartup(void) { return value(); }'
archive libvalue.a <<<'int value(void) { return 7; }'
mkdir expected
link_direct program.exe start.o libvalue.a
link_direct expected/value.dll start.o libvalue.a --shared -s -e mainCRTStartup
silently "$BUILD/library/pe" "$(if is_sanitized; then echo sanitized; else echo plain; fi)"
absent a.exe
absent value.dll
