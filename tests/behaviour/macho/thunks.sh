# arm64 calls reach functions and stubs that lie more than 128 MB away.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

macho_compile main.c <<<'int far(void); int near(void) { return 40; } int main(void) { printf("%d", far()); }'
macho_compile far.c <<<'int near(void); int far(void) { return near() + putchar(45) * 0 + 2; }'
macho_compile gap.s <<<$'.p2align 2\n.space 34000000'
# The references would each write as much again, and their thunks differ anyway.
REFERENCES=''
links_and_prints -42 main.o gap.o gap.o gap.o gap.o far.o
holds "$(macho_address exe _far) - $(macho_address exe _near) > 1 << 27"
