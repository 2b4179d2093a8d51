# order SCRIPT-RULE [FLAG...]: the sections' labels by rising address.
order() {
    echo "SECTIONS { .out : { $1 } .text : { *(.text) } }" >sort.ld
    link_direct exe -T sort.ld start.o z.o y.o "${@:2}"
    nm -n exe | awk '$3 ~ /^[yz]_/ { print $3 }' | xargs
}
section() { printf '.section %s,"a"\n.balign %s\n%s: .byte 0\n' "$@"; }
compile_start
{ section .s.20 2 z_20 && section .s.100 8 z_100; } | compile z.s
{ section .s.20 4 y_20 && section .s.3 8 y_3; } | compile y.s

same 'z_20 z_100 y_20 y_3' "$(order '*(.s.*)')"
same 'z_20 z_100 y_20 y_3' "$(order '*(.s.100 .s.*)')"
same 'z_100 z_20 y_20 y_3' "$(order '*(.s.100) *(.s.*)')"
same 'z_100 z_20 y_20 y_3' "$(order '*(SORT_BY_NAME(.s.*))')"
same 'z_100 y_3 y_20 z_20' "$(order '*(SORT_BY_ALIGNMENT(.s.*))')"
same 'y_3 z_20 y_20 z_100' "$(order '*(SORT_BY_INIT_PRIORITY(.s.*))')"
same 'z_100 y_20 z_20 y_3' "$(order '*(SORT_BY_NAME(SORT_BY_ALIGNMENT(.s.*)))')"
same 'y_20 y_3 z_100 z_20' "$(order 'SORT(*)(SORT(.s.*))')"
same 'z_100 z_20 y_20 y_3' "$(order '*(.s.*)' --sort-section=name)"
same 'z_100 y_3 y_20 z_20' "$(order '*(.s.*)' --sort-section=alignment)"
same 'z_100 y_20 z_20 y_3' "$(order '*(SORT(.s.*))' --sort-section=alignment)"
same 'z_20 z_100 y_20 y_3' "$(order '*(SORT_NONE(.s.*))' --sort-section=name)"
if linker_is veld; then same 'y_3 z_20 y_20 z_100' "$(order '*(REVERSE(SORT_BY_NAME(.s.*)))')"; fi
