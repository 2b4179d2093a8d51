compile parts.s <<<'.text; .globl _start; _start: .zero 0x20; .data; .zero 0x20'
# refuses SCRIPT TEXT...
refuses() {
    echo "$1" >bad.ld
    fails ld -o exe -T bad.ld parts.o
    says "${@:2}"
    absent exe
}
refuses 'SECTIONS { .text : { *(.text) } } ASSERT(SIZEOF(.text) < 4, "too much code")' 'too much code'
veld_says bad.ld:1:
refuses 'SECTIONS { .text : { *(.text) . = 4; } }' backwards
refuses 'SECTIONS { .text 0x1000 : { *(.text) } .data 0x1010 : { *(.data) } }' overlaps .text .data
refuses 'SECTIONS { .text 0x1000 : { *(.text) } .data 0x2000 : AT(0x1010) { *(.data) } }' overlaps
refuses 'SECTIONS { .text : { *(.text) } value = nowhere; }' nowhere
refuses 'SECTIONS { .text : { *(.text) } value = ADDR(.nowhere); }' .nowhere
refuses 'MEMORY { rom : o = 0, l = 1K } SECTIONS { .text : { *(.text) } }' 'no memory region' .text
refuses 'MEMORY { rom : o = 0, l = 1K } SECTIONS { .text 0x800 : { *(.text) } >rom }' 'not within region'

echo 'SECTIONS { .text 0x1000 : { *(.text) } .data 0x1010 : { *(.data) } }' >overlap.ld
link_direct allowed -T overlap.ld parts.o --no-check-sections
