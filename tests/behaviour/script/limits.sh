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
