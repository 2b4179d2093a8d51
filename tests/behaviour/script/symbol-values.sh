not_on "s390x m68k" "its assembler pads sections"
compile parts.s <<'EOF'
.text
.globl _start, given, bumped
_start: .zero 0x10
given = 0x77
bumped = 0x100
EOF
printf '.data\n.globl member\nmember: .byte 0\n' | compile member.s
ar rcs libmember.a member.o
cat >values.ld <<'EOF'
early = late + 1;
given = DEFINED(given) ? given : 1;
absent = DEFINED(absent) ? absent : 2;
counter = 1; counter += 4;
from_archive = member;
SECTIONS {
  .text 0x1000 : { *(.text) offset = 4; fixed = ABSOLUTE(4); . = 0x20; }
  size = SIZEOF(.data);
  .data ALIGN(0x100) : SUBALIGN(2) { *(.data) }
  late = ADDR(.data);
}
EOF
link_direct exe -T values.ld parts.o libmember.a
for pair in early=0x1101 given=0x77 absent=2 counter=5 from_archive=0x1100 offset=0x1004 fixed=4 size=1; do
    holds "$(address_of exe "${pair%=*}") == ${pair#*=}"
done
has ' T offset' nm exe
has ' A fixed' nm exe
