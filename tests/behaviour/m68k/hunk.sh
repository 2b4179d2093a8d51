# A Hunk executable is loaded piece by piece anywhere, and refuses what could not be moved.
# tags: freestanding
only_on m68k
veld_only
assemble hello.s -m68000 <"$ROOT/tests/freestanding/amiga-hello.s"
ld -o hello hello.o --oformat=amigahunk
words() { od -An -v -tx4 --endian=big "$1" | xargs | sed -E 's/\b0+([0-9a-f])/\1/g'; }
# The header and sizes; the data hunk, which points 2 bytes into the chip memory hunk; and the zeros.
has '^3f3 0 4 0 3 [0-9a-f]+ 1 40000002 2 3e9 .* 3ea 1 2 3ec 1 2 0 0 3f2 3ea 2 .* 3f0 2 6d657373 61676500 2 0 3f2 3eb 2 3f2$' words hello
echo 'OUTPUT_FORMAT(amigahunk)' >format.ld
ld -o stripped hello.o format.ld -s
lacks ' 3f0 ' words stripped

refused() {
    assemble bad.s <<<"$1"
    fails ld -o bad hello.o bad.o --oformat=amigahunk "${@:3}"
    says "$2"
    absent bad
}
refused 'lea (message.w, %pc), %a0' 'outside its own hunk'
refused '.short message' 'only 32-bit addresses'
refused 'move.l (message@GOT.w, %a5), %d0' 'no GOT'
refused '.globl later; later: rts' 'must start with its entry point' -e later
refused nop 'position-dependent' -shared
echo 'SECTIONS { .text : { *(.text* .rodata) LONG(message) } }' >data.ld
refused nop 'cannot hold an address' -T data.ld
