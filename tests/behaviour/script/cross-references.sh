compile parts.s <<'EOF'
.text
.globl _start, in_two
_start: .byte 0
.section .one,"a"
.long in_two
.section .two,"a"
in_two: .long _start
EOF
sections='SECTIONS { .text : { *(.text) } .one : { *(.one) } .two : { *(.two) } }'
for ban in 'NOCROSSREFS(.one .text)' 'NOCROSSREFS_TO(.one .two)'; do
    echo "$sections $ban" >ban.ld
    link_direct exe -T ban.ld parts.o
done
for script in "$sections NOCROSSREFS(.one .two)" "$sections NOCROSSREFS_TO(.two .one)" \
    'SECTIONS { .text : { *(.text) } OVERLAY : NOCROSSREFS { .one { *(.one) } .two { *(.two) } } }'; do
    echo "$script" >ban.ld
    fails ld -o exe -T ban.ld parts.o
    says 'prohibited cross reference' in_two .one .two
done
