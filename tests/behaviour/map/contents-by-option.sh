veld_only
compile start.c -ffunction-sections <<<'static void inner(void) {} void unused(void) {} void _start(void) { inner(); }'
map() { ld -o exe start.o --gc-sections -M "$@"; }
lacks 'Discarded input' map --no-print-map-discarded
has 'Discarded input' map --no-print-map-discarded --print-map-discarded
has "$(address_of exe inner) +\(local\) inner" map --print-map-locals
lacks ' inner$' map --print-map-locals --no-print-map-locals
