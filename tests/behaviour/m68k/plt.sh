# Calls through the PLT, bound on first use. The program is its own loader, and the library is only for its names.
# tags: freestanding
only_on m68k
assemble library.s <<'END'
.globl first, second, taken
.type first, @function; .type second, @function; .type taken, @function
first: second: taken: rts
END
link_direct library.so -shared library.o

assemble start.s <<'END'
.globl _start
_start:
    lea (%pc, _GLOBAL_OFFSET_TABLE_@GOTPC), %a5
    | DT_PLTGOT and DT_JMPREL go into a4 and a3.
    lea (%pc, _DYNAMIC), %a0
1:  move.l (%a0)+, %d0
    move.l (%a0)+, %a1
    cmp.l #3, %d0
    bne 2f
    move.l %a1, %a4
2:  cmp.l #23, %d0
    bne 3f
    move.l %a1, %a3
3:  tst.l %d0
    bne 1b
    move.l #handle, 4(%a4)
    move.l #bind, 8(%a4)

    bsr.l first@PLTPC
    jsr second
    bsr.l first@PLTPC
    jsr second
    | A function with a GOT entry is called through that.
    move.l #report_taken, (taken@GOT, %a5)
    bsr.l taken@PLTPC
    moveq #0, %d1
    moveq #1, %d0
    trap #0

| The PLT has pushed the offset of the relocation, and then the loader's handle. Each call binds the next function.
bind:
    move.l (%sp)+, %d2
    bsr say
    move.l (%sp)+, %d0
    move.l (%a3, %d0.l), %a0
    move.l next, %a1
    move.l (%a1)+, %a2
    move.l %a1, next
    move.l %a2, (%a0)
    jmp (%a2)

report_first: move.l #names, %d2
    bra say
report_second: move.l #names + 1, %d2
    bra say
report_taken: move.l #names + 2, %d2
say: moveq #4, %d0
    moveq #1, %d1
    moveq #1, %d3
    trap #0
    rts
.data
next: .long functions
functions: .long report_first, report_second
handle: .ascii "b"
names: .ascii "123"
END
link_direct exe start.o library.so --no-dynamic-linker -z norelro -z lazy
prints b1b2123 ./exe

assemble old.s -mcpu=68000 <<<'.globl _start; _start: jsr first'
veld_only
fails ld -o exe old.o library.so
says 68020
