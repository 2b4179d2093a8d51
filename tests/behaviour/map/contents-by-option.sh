veld_only
not_on ppc64 "reports name a function's descriptor, not its code"
compile start.c -ffunction-sections <<<'static void inner(void) {} void unused(void) {} void _start(void) { inner(); }'
map() { ld -o exe start.o --gc-sections -M "$@"; }
lacks 'Discarded input' map --no-print-map-discarded
has 'Discarded input' map --no-print-map-discarded --print-map-discarded
has "$(address_of exe inner | sed 's/.$/./') +\(local\) inner" map --print-map-locals
lacks ' inner$' map --print-map-locals --no-print-map-locals
