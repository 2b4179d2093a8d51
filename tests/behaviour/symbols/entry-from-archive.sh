not_on ppc64 "the entry point is a descriptor"
compile other.c <<<'int other;'
archive libstart.a <<<'void begin(void) { for (;;); }'
link_direct exe -e begin other.o libstart.a
entry=$(readelf -h exe | awk '/Entry point/ { print $NF }')
holds "$entry / 2 == $(address_of exe begin) / 2"

succeeds ld -o exe other.o
says warning _start
