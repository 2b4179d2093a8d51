# .ARM.exidx is in address order, stops at code that has no entry, and does not repeat itself.
# tags: freestanding
only_on arm
veld_only
function_in() { echo ".section .text.$1,\"ax\"; .globl $1; .type $1,%function; $1: ${2:+.fnstart; $2;} bx lr ${2:+; .fnend}"; }
{
    function_in e '.save {r4}'
    function_in a '.save {r4}'
    function_in b '.save {r4}'
    function_in c
    function_in d .cantunwind
    function_in __aeabi_unwind_cpp_pr0
} | bare_compile code.s
echo 'SECTIONS { .text 0x1000 : { *(SORT(.text.*)) } .ARM.exidx : { *(.ARM.exidx*) } }' >sorted.ld
entries() { readelf -u "$1" | sed -nE 's/^(0x[0-9a-f]+)[^:]*: (0x1 |0x8).*/\1:\2/p' | xargs; }
link_direct exe code.o -e a -T sorted.ld
same '0x1004:0x8 0x100c:0x1 0x1014:0x8 0x1018:0x1' "$(entries exe)"
same "$(section_field exe .ARM.exidx address)" "$(segment_field exe EXIDX address)"
link_direct exe code.o -e a -T sorted.ld --no-merge-exidx-entries
same '0x1004:0x8 0x1008:0x8 0x100c:0x1 0x1010:0x1 0x1014:0x8 0x1018:0x1' "$(entries exe)"
link_direct exe code.o -e a -T sorted.ld --no-merge-exidx-entries --merge-exidx-entries
same '0x1004:0x8 0x100c:0x1 0x1014:0x8 0x1018:0x1' "$(entries exe)"
