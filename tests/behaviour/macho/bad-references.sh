# A reference that cannot be made right is refused, with its place.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

veld_only
# bad_reference TEXT SOURCE [LINK-ARG...]
bad_reference() {
    macho_compile bad.s <<<$'.p2align 2\n.globl _main\n_main:\n'"$2"
    refuses "$1" bad.o targets.o "${@:3}"
    says bad.o
}
make_targets() {
    macho_compile targets.s <<'END'
.globl _absolute, _odd, _far
_absolute = 0x1000
.data
.p2align 3
.byte 0
_odd: .byte 0
.zerofill __FAR,__first,_gap,0xf0000000
.zerofill __FAR,__second,_second_gap,0xf0000000
.zerofill __FAR,__third,_far,8
END
}

make_targets
bad_reference 'misaligned address' 'ldr x0, [x0, _odd@PAGEOFF]'
bad_reference 'out of range' 'adrp x0, _far@PAGE'
bad_reference 'absolute' 'bl _absolute'
bad_reference 'absolute' '.quad _absolute - _main'
bad_reference 'absolute' '.quad _main - _absolute'
bad_reference 'only dyld' 'bl _puts + 4'
bad_reference 'ordinary symbol for a thread-local' 'adrp x0, _odd@TLVPPAGE'

ARCH=x86_64
make_targets
bad_reference 'out of range' 'leaq _far(%rip), %rax'
bad_reference '32-bit address' '.long _odd'
bad_reference 'only dyld' 'leaq _optind(%rip), %rax'

# __unwind_info holds 32-bit offsets from the header.
far_function() {
    macho_compile far.s <<END
.zerofill __DATA,__first,_filler,0xf0000000
.zerofill __DATA,__second,_second_filler,0xf0000000
.section __LATE,__table
_table: .long 0
$1
.globl _main
_main: .cfi_startproc
.cfi_personality 155, ___gxx_personality_v0
.cfi_lsda 16, _table
push %rbp
.cfi_def_cfa_offset 16
.cfi_offset %rbp, -16
mov %rsp, %rbp
.cfi_def_cfa_register %rbp
.cfi_endproc
END
}
far_function '.section __LATE,__code,regular,pure_instructions'
refuses 'the code in __LATE,__code is more than 4 GiB' far.o -lc++
far_function .text
refuses 'an exception table is more than 4 GiB' far.o -lc++

# An adrp and the load that completes it are one reference.
ARCH=arm64 macho_compile pair.c <<<'extern int absent; int main(void) { return absent; }'
ARCH=arm64 refuses 'undefined symbol: _absent' pair.o
same 1 "$(grep -c 'referenced by' messages)"
