# Scripts that veld refuses where GNU ld may not.
veld_only
compile parts.s <<<'.text; .globl _start; _start: .zero 0x20; .data; .zero 0x20'
# refuses SCRIPT TEXT...
refuses() {
    echo "$1" >bad.ld
    fails ld -o exe -T bad.ld parts.o
    says "${@:2}"
    absent exe
}
refuses 'SECTIONS { .text : { *(.text) } >rom }' "'rom' is not declared"
refuses 'SECTIONS { .text : { *(.text) . += SIZEOF(.text) + 1; } }' 'did not converge'
refuses 'SECTIONS { .text : { *(.text) . += 1 << 40; } }' 'too large'
refuses 'SECTIONS { .text : { *(.text) . += 1 << 62; } }' 'too large'
refuses 'SECTIONS { .text 0xfffffffffffffff0 : { *(.text) } }' 'does not fit'
refuses 'a = b; b = a;' 'undefined symbol'
refuses 'SECTIONS { OVERLAY 0x1000 : { /DISCARD/ { *(.data) } .one { *(.text) } } }' 'part of an OVERLAY'
for level in {1..6}; do printf "INCLUDE level$((level + 1)).ld %.0s" {1..50} >"level$level.ld"; done
touch level7.ld
refuses 'INCLUDE level1.ld' 'INCLUDE is used more than'

compile zeros.s <<<'.bss; .zero 64; .section .tbss,"awT",%nobits; .zero 4'
refuses 'INPUT(zeros.o) SECTIONS { .bss : { *(.bss) *(.tbss) } .data : { *(.data) } }' "'.bss' mixes"
