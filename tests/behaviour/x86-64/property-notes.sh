# A feature is claimed only if every object claims it; what any object needs is needed.
only_on x86_64 x32
compile start.c -fcf-protection=full <<<'void _start(void) { for (;;); }'
compile full.c -fcf-protection=full -mneeded -march=x86-64-v2 <<<'void full(void) {}'
compile branch.c -fcf-protection=branch <<<'void branch(void) {}'
compile none.c -fcf-protection=none <<<'void none(void) {}'
link_direct exe start.o full.o
has 'feature: IBT, SHSTK' readelf -n exe
has GNU_PROPERTY readelf -l exe
same 1 "$(readelf -n exe | grep -c NT_GNU_PROPERTY_TYPE_0)"
link_direct exe start.o branch.o
has 'feature: IBT$' readelf -n exe
link_direct exe start.o none.o full.o
lacks 'IBT|SHSTK' readelf -n exe
not_with lld "drops the needed instruction sets"
has 'ISA needed:.*x86-64-v2' readelf -n exe
