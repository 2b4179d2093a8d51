| Prints a line through dos.library, with a piece in each kind of hunk.
.globl _start, message
_start:
    move.l 4, %a6
    lea library, %a1
    moveq #0, %d0
    jsr -552(%a6)               | OpenLibrary
    move.l %d0, base
    bsr.w say
    moveq #0, %d0
    rts
.section .text.say,"ax"
say: move.l base, %a6
    jsr -60(%a6)                | Output
    move.l %d0, %d1
    move.l pointer, %d2
    moveq #6, %d3
    jmp -48(%a6)                | Write
.section .rodata
library: .asciz "dos.library"
.data
pointer: .long message
.section .datachip,"aw"
.short 0
message: .ascii "hello\n"
.bss
.zero 4
base: .zero 4
