# The file is written in blocks. Fields and rewritten opcodes that straddle two blocks come out whole.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

ARCH=x86_64 MACOS=11.0 REFERENCES=lld
macho_value_printer
# Each step is 9 bytes long, so nine blocks end at every place within one.
macho_compile steps.s <<'END'
.globl _value
_value: xor %eax, %eax
.rept 270000
movq _one@GOTPCREL(%rip), %rcx
add (%rcx), %eax
.endr
ret
.data
_one: .long 1
END
links_and_prints 270000 main.o steps.o
