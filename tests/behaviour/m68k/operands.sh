# Addresses and distances of each size, GOT entries and thread offsets. Processors that differ are refused.
# tags: freestanding
only_on m68k
assemble start.s <<'END'
.globl _start
_start:
    lea (%pc, _GLOBAL_OFFSET_TABLE_@GOTPC), %a5
    move.l (text@GOT.w, %a5), %d2
    moveq #length, %d3
    bsr.w say
    move.l (second@TLSIE.w, %a5), %d1
    add.l #0x7000 - 4, %d1
    jmp quit
END
assemble system.s <<'END'
.globl say, quit, text, second
say: moveq #4, %d0
    moveq #1, %d1
    trap #0
    rts
quit: moveq #1, %d0
    trap #0
.data
text: .ascii "hello"
.section .tdata,"awT",@progbits
.long 1
second: .long 2
END
link_direct exe start.o system.o --defsym length=5
prints hello ./exe

assemble gap.s <<<'.space 0x8000'
fails ld -o exe start.o gap.o system.o --defsym length=5
says R_68K_PC16 say
assemble coldfire.s -mcpu=5475 <<<'nop'
fails ld -o exe start.o system.o coldfire.o --defsym length=5
says coldfire.o
