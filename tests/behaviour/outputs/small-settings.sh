veld_only
compile start.c -fPIE -Wa,-L <<<'int puts(const char *), datum = 1; void _start(void) { puts("text"); }'
plain=(start.o -z undefs)

link_direct exe "${plain[@]}" -pie
has INTERP readelf -l exe
link_direct exe "${plain[@]}" -pie --no-dynamic-linker
lacks INTERP readelf -l exe

link_direct exe "${plain[@]}" --discard-locals --discard-none
has ' \.LC?[A-Z]*[0-9]' readelf -s exe

echo 'size = CONSTANT(COMMONPAGESIZE);' >size.ld
link_direct exe "${plain[@]}" size.ld -z common-page-size=512
holds "$(address_of exe size) == 512"

has 'warning' ld -o exe "${plain[@]}" -e absent
silently ld -o exe "${plain[@]}" -e absent --no-warnings
has '^ *resolve +[0-9]' ld -o exe "${plain[@]}" --time

compile many.c <<<'void a(void), b(void), c(void); void _start(void) { a(); b(); c(); }'
fails ld -o exe many.o --error-limit=2
same 2 "$(grep -c 'undefined symbol' messages)"

only_on x86_64
compile large.c -mcmodel=medium <<<'const char table[1 << 17] = {1};'
link_direct exe "${plain[@]}" large.o -Tldata-segment=0x10000000
holds "$(address_of exe table) == 0x10000000"
