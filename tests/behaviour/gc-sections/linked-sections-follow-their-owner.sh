# A section with SHF_LINK_ORDER lives and dies with the one that it describes.
compile parts.s <<'EOF'
.section .data.live,"aw"
.globl live
.balign 4
live: .long 42
.section .data.dead,"aw"
dead: .long 0
.section .notes_on_data,"ao",%progbits,live,unique,1
.asciz "about the live one"
.section .notes_on_data,"ao",%progbits,dead,unique,2
.asciz "about the dead one"
EOF
compile value.c -fPIE <<<'extern int live; int value(void) { return live; }'
compile_value_printer
link_c exe main.o value.o parts.o -Wl,--gc-sections
prints 42 ./exe
has 'the live one' readelf -p .notes_on_data exe
lacks 'the dead one' readelf -p .notes_on_data exe

# It is discarded with that one too, and its symbols are then of no use.
compile owner.s <<'EOF'
.section .owner,"a"
owner: .long 0
.section .follower,"ao",%progbits,owner
.globl follower
follower: .long 1
EOF
compile user.s <<<'.data; .dc.a follower'
echo 'SECTIONS { /DISCARD/ : { *(.owner) } } INSERT AFTER .text;' >discard.ld
fails cc -o exe main.o value.o parts.o owner.o user.o -T discard.ld
says discarded
