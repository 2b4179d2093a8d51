# Loads from the TOC become additions and needless high halves go, unless something uses them in another way.
# tags: freestanding
only_on ppc64le ppc64
veld_only
bare_compile_reporter
bare_compile data.c -fPIC <<'END'
int near = 10, distant[0x8000] = {[0x7fff] = 20};
END
bare_compile value.c -fPIC <<'END'
extern int near, distant[], absent __attribute__((weak));
static int last = 12;
int *volatile last_pointer;
int value(void) { last_pointer = &last; return near + distant[0x7fff] + *last_pointer + (&absent != 0); }
END
# count FILE PATTERN: how many instructions match.
count() { disassemble "$1" | awk -v pattern="$2" '$0 ~ pattern { found++ } END { print found + 0 }'; }
link_direct exe report.o value.o data.o
prints 42 ./exe
for option in --no-toc-optimize --no-relax --emit-relocs; do
    link_direct plain report.o value.o data.o $option
    prints 42 ./plain
    holds "$(count exe '\tld ') == $(count plain '\tld ') - 3"
    holds "$(count exe '\taddis ') < $(count plain '\taddis ')"
done
link_direct again report.o value.o data.o --no-toc-optimize --toc-optimize
same_bytes exe again

# Another module may define these, so they are still loaded.
link_direct library.so -shared value.o data.o
link_direct plain.so -shared value.o data.o --no-toc-optimize
same "$(count plain.so '\tld ')" "$(count library.so '\tld ')"

# Each has its high half in one section and its low half in another.
# with_low_half INSTRUCTIONS: they start from r9, and leave the address of `near` in r3.
with_low_half() {
    bare_compile odd.c -fPIC <<END
extern int near;
__asm__(".section .toc, \"aw\"; .balign 8; .Lentry: .quad near; .Lfar: .quad near + 0x7fffffff0; .text");
int value(void) {
    register int *address __asm__("r3");
    __asm__ volatile("addis 9, 2, ${2:-.Lentry}@toc@ha; b 1f; .pushsection .text.cold, \"ax\"; 1: $1; b 2f; .popsection; 2:"
                     : "=r"(address) : : "r9", "r10");
    return *address;
}
END
    link_direct odd report.o odd.o data.o
    prints 10 ./odd
}
with_low_half 'ld 3, .Lentry@toc@l(9)'
with_low_half 'addi 3, 9, .Lentry@toc@l; ld 3, 0(3)'
with_low_half 'ldu 3, .Lentry@toc@l(9); ld 3, 0(9)'
with_low_half 'ld 3, .Lfar@toc@l(9); li 9, 1; sldi 9, 9, 35; sub 3, 3, 9; addi 3, 3, 16' .Lfar

# Power10 goes through the GOT instead, and marks an address that serves one access.
on_target ppc64le || exit 0
export QEMU_CPU=power10
bare_compile wide.c -fPIC -mcpu=power10 <<'END'
extern signed char byte;
extern short half;
extern int word, *escaped;
extern long wide[2];
extern double real;
#define APART __attribute__((noinline)) static
APART void set_byte(int number) { byte = number; }
APART void set_wide(long number) { wide[1] = number; }
APART long get_half(void) { return half; }
APART long get_word(void) { return word; }
APART long get_wide(void) { return wide[1]; }
APART double get_real(void) { return real; }
APART void escape(void) { escaped = &word; }
int value(void) { set_byte(half + 4), set_wide(word + 55), escape(); return byte + get_half() + get_word() + get_wide() + get_real() + *escaped; }
END
bare_compile kinds.c <<<'signed char byte; short half = -3; int word = -5, *escaped; long wide[2]; double real = 4;'
has PCREL_OPT llvm-readelf-22 -r wide.o
link_direct exe report.o wide.o kinds.o --no-pcrel-optimize --pcrel-optimize
prints 42 ./exe
for instruction in plha plwa pstb pstd plfd paddi; do has "\s$instruction " disassemble --mcpu=pwr10 exe; done
link_direct plain report.o wide.o kinds.o --no-pcrel-optimize
prints 42 ./plain
lacks '\s(plha|plwa|pstb|pstd|plfd) ' disassemble --mcpu=pwr10 plain
