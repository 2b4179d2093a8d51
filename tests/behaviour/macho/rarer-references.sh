# Relocations, literals and tables that compilers seldom make.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

veld_only
# An arm64 pointer to a GOT slot.
macho_compile slot.s <<<$'.data\n.p2align 3\n.globl _slots\n_slots: .quad _optind@GOT, _own@GOT\n_own: .long 7'
macho_compile main.c <<<'extern int **slots[]; int main(void) { printf("%d %d", *slots[0] == &optind, **slots[1]); }'
REFERENCES='' links_and_prints '1 7' main.o slot.o

# An addend past 32 bits needs the widest form of imports.
macho_compile wide.c <<<'char *volatile far = (char *)&optind + (1L << 33); int main(void) { printf("%lx", far - (char *)&optind); }'
links_and_prints 200000000 wide.o

ARCH=x86_64 MACOS=11.0
# A difference from a place that has no symbol, and constants of 4 and 16 bytes.
macho_compile rare.s <<'END'
.globl _through_table, _constants
_through_table:
    leaq Ltable(%rip), %rax
    movslq 4(%rax), %rcx
    addq %rcx, %rax
    jmp *%rax
_one: movl $1, %eax
    ret
_two: movl $2, %eax
    ret
_constants:
    movl Lword(%rip), %eax
    addl Lvector + 12(%rip), %eax
    ret
.const
.p2align 2
Ltable: .long _one - Ltable, _two - Ltable
.literal4
.long 1
Lword: .long 30
.literal16
.long 1, 2, 3, 4
Lvector: .long 5, 6, 7, 8
.subsections_via_symbols
END
macho_compile equal.s <<<$'.literal4\n.long 30\n.literal16\n.long 5, 6, 7, 8\n.bss\n.globl _zero\n_zero: .space 4'
macho_compile main.c <<'END'
int through_table(void), constants(void);
extern int zero;
// So many pointers in a row take an opcode of their own.
int *volatile run[20] = {[0 ... 19] = &zero};
int main(void) { printf("%d %d %d", through_table(), constants(), *run[19]); }
END
# Neither reference takes such a difference, but both take what -r makes of it.
REFERENCES='' links_and_prints '2 38 0' main.o equal.o rare.o
ld64 -r -o joined.o equal.o rare.o
links_and_prints '2 38 0' main.o joined.o -dead_strip

# From the sixteenth library on, an ordinal no longer fits in its opcode.
for i in {1..16}; do
    sed "s/libc++.1/lib$i/; s/___gxx_personality_v0/_from$i/" "$SDK/usr/lib/libc++.tbd" >"lib$i.tbd"
done
macho_compile last.s <<<$'.data\n.p2align 3\n.quad _from16'
macho_link liblast.dylib -dylib last.o lib{1..16}.tbd
has '_from16 from /usr/lib/lib16' macho_show liblast.dylib binds
