# In one process, links take turns at the plugin, and its failure ends only the link.
veld_only
# shellcheck source=../../lto-lib.sh
. "$ROOT/tests/lto-lib.sh"
only_on x86_64
mkdir turns
ln -s "$BUILD/library/plugin_turns" turns/ld
three_links() { LINKER_DIR=$PWD/turns succeeds driver "$@"; }

use_compiler gcc
ir_value_printer
ir value.c <<<'int value(void) { return 42; }'
three_links main.o value.o
says '3 succeeded'
prints 42 ./turn0
same_bytes turn0 turn1
same_bytes turn0 turn2
ir bad.c <<<'int value(void) { __asm__("no_such_instruction"); return 0; }'
three_links main.o bad.o
says 'could not generate code' 'cannot run again' '0 succeeded'

use_compiler thin
driver -c -fPIC main.c value.c
three_links main.o value.o
says 'only one link in a process' '1 succeeded'
three_links main.o value.o -Wl,--thinlto-index-only
says 'end the process' '0 succeeded'
