# The linker gives its tokens back before the plugin runs, so that the compiler's jobs can have them.
veld_only
# shellcheck source=../../lto-lib.sh
. "$ROOT/tests/lto-lib.sh"
only_on x86_64
unset CARGO_MAKEFLAGS VELD_THREADS
use_compiler gcc
ir_value_printer
ir value.c <<<'int value(void) { return 42; }'
compile large.s <<<'.data; .fill 1000000, 8, 1'
mkfifo tokens
exec 7<>tokens

# The assembler stands in for a job that wants a token.
mkdir tools
cat >tools/as <<'END'
#!/bin/bash
read -r -n 1 -t 10 token <>tokens && printf %s "$token" >taken
exec /usr/bin/as "$@"
END
chmod +x tools/as
for option in --fork --no-fork; do
    rm -f taken
    printf x >&7
    MAKEFLAGS=--jobserver-auth=fifo:tokens link_ir exe -B tools main.o value.o large.o "-Wl,$option"
    same x "$(<taken)"
    prints 42 ./exe
done
