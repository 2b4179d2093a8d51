# Each COMDAT selection chooses the right copy, and an associative section goes with its parent.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
not_with bfd "keeps the first copy whatever the selection, and every associative section"
compile main.c <<'END'
extern int chosen[];
__attribute__((section(".list$a"))) int first = 0;
__attribute__((section(".list$z"))) int last = 0;
int main(void) {
    printf("%d", chosen[0]);
    for (volatile int *item = &first + 1; item < &last; item++) if (*item) printf(" %d", *item);
}
END
# copy NAME SELECTION VALUES TAG
copy() {
    clang_compile "$1.s" <<END
.section .rdata\$chosen, "dr", $2, ${U}chosen
.globl ${U}chosen
${U}chosen: .long $3
.section .list\$m, "dw", associative, ${U}chosen
.long $4
END
}
for selection in discard largest same_size same_contents one_only; do
    copy a $selection 1 10
    copy same $selection 1 20
    copy other $selection 2 30
    copy longer $selection 3,0 40
    case $selection in
    discard) links_and_prints '2 30' main.o other.o a.o longer.o ;;
    # lld keeps the associative section of the smaller copy too.
    largest) linker_is lld || links_and_prints '3 40' main.o a.o longer.o other.o ;;
    same_size)
        links_and_prints '1 10' main.o a.o other.o
        refuses longer.o cc main.o a.o longer.o
        ;;
    same_contents)
        links_and_prints '1 10' main.o a.o same.o
        refuses other.o cc main.o a.o other.o
        ;;
    one_only)
        links_and_prints '1 10' main.o a.o
        refuses 'duplicate symbol' cc main.o a.o same.o
        ;;
    esac
done
veld_only
copy a newest 1 10
copy other newest 2 30
links_and_prints '1 10' main.o a.o other.o

# GNU's assembler pads a section to its alignment, which does not make two copies differ.
for power in 2 6; do
    compile "padded$power.s" <<END
.section .rdata\$padded, "dr"
.linkonce same_contents
.p2align $power
.globl padded
padded: .long 1
END
done
links_and_prints '1 10' main.o a.o padded2.o padded6.o

# Only the copy that loses has the second name, so a table of pointers cannot be filled in.
clang_compile two-names.s <<END
.section .rdata\$chosen, "dr", discard, ${U}chosen
.globl ${U}chosen, ${U}second
${U}chosen: ${U}second: .long 1
END
compile pointer.c <<<'extern int second; int *pointer = &second;'
refuses 'second refers to a section that was discarded' cc main.o a.o two-names.o pointer.o
