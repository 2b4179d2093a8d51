# A load that erratum 843419 moved into a veneer follows its symbol too, and a patch needs no new veneer.
# tags: freestanding
only_on aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
bare_compile_reporter
bare_compile value.s <<'END'
.balign 8
.globl value
value: b 1f
1:  adrp x1, number
    str xzr, [sp, -8]
    ldr x0, [x1, :lo12:number]
    ret
END
# This ends where the ADRP after it is in the last word of a page.
bare_compile filler.s <<<'.balign 4096; .space 0xff8'
set_number() { bare_compile number.s <<<".data; .balign 8; .space $1 * 104; .globl number; number: .quad $1"; }
branch_to_veneer=$'\tb\t.*veneer'

set_number 11
link=(ld --fix-cortex-a53-843419 report.o filler.o value.o number.o)
prepares 11
has "$branch_to_veneer" disassemble --disassemble-symbols=value exe
for number in 22 33; do
    set_number "$number"
    succeeds relink
    noted "$PATCHED"
    prints "$number" ./exe
    lacks "$branch_to_veneer|ff[8c]:.*adrp" disassemble --disassemble-symbols=value exe
done
