veld_only
only_on x86_64 i386
needs ld.bfd
compile main.s <<'EOF'
.globl _start, second_label, unused
.weak weak_label, absent
.section .text.start, "ax"
_start: .dc.a helper
second_label: .dc.a absent, used, _ZN3foo3barEv, shared_by_all
weak_label: .dc.a common_symbol_with_a_long_name, .Ltext, variable, orphan
.section .text.unused_function, "ax"
unused: .byte 0
.section .rodata.str1.1, "aMS", @progbits, 1
.Ltext: .asciz "hello"
.asciz "hello"
.data
.balign 16
variable: .byte 1
.comm common_symbol_with_a_long_name, 400, 32
.section .orphan_of_14c, "a"
orphan: .byte 1
.section .junk, "a"
.byte 1
EOF
compile helper.s <<<'.globl helper, _ZN3foo3barEv; .hidden helper; .balign 16; helper: .dc.a deeper; _ZN3foo3barEv: .dc.a shared_by_all'
long=a_function_whose_name_goes_past_the_column_of_fifty_characters
compile a_member_with_a_long_name.s <<<".globl deeper, $long; deeper: .dc.a shared_by_all; $long: .byte 0"
compile forced.s <<<'.globl forced; forced: .byte 0'
compile whole.s <<<'.globl shared_by_all; shared_by_all: .byte 0'
ar rcs lib.a helper.o a_member_with_a_long_name.o forced.o
ar rcs libwhole.a whole.o
cat >script <<'EOF'
MEMORY {
    rom (rx) : ORIGIN = 0x1000, LENGTH = 64K
    ram (rw!x) : ORIGIN = 0x80000, LENGTH = 1M
    a_very_long_region_name (ai) : ORIGIN = 0x900000, LENGTH = 16
}
top = 0x10 + 2 * 3;
SECTIONS {
    .text : {
        start = .;
        KEEP(*(.text.start)) *(.text .text.*)
        . = ALIGN(16); FILL(0x1234) . += 4;
        PROVIDE(not_used = .); PROVIDE(used = . + 1); HIDDEN(hidden = 1);
    } >rom =0xcc
    .a_long_output_section : {
        *(SORT(.rodata*)) lib.a:helper.o(EXCLUDE_FILE(x.o *y.o) .v)
        BYTE(1) SHORT(top) LONG(top + 1) QUAD(4) SQUAD(-1)
        SORT(*)(SORT_BY_ALIGNMENT(.x) SORT_BY_NAME(SORT_BY_ALIGNMENT(.y)) SORT_BY_INIT_PRIORITY(.z) SORT_NONE(.w))
        EXCLUDE_FILE(q.o) *(.q)
    } >rom
    .empty : { *(.nothing) }
    .data : { *(.data) } >ram AT>rom
    a = LOADADDR(.data) + SIZEOF(.data) - (ADDR(.text) & ~3);
    b = DEFINED(foo) ? MAX(1, top) : -ALIGN(top, 8) << 2;
    c = 1 + 2 + ORIGIN(rom) + LENGTH(ram) + CONSTANT(MAXPAGESIZE) + ABSOLUTE(.) + ALIGNOF(.text) + !top;
    d = SEGMENT_START("text", 4) + LOG2CEIL(top) + MIN(top, 1);
    e = top == 1 || top != 2 && top <= 3 | top >= 4 % top / top;
    .bss : { *(.bss) *(COMMON) } >ram
    . = ALIGN(8);
    ASSERT(top > 1, "too low")
    /DISCARD/ : { *(.junk) *(.iplt .rel*.* .got* .igot* .comment .note.GNU-stack) }
}
EOF
arguments=(-T script main.o '-(' lib.a '-)' '-(' -u forced --whole-archive libwhole.a '-)'
    -e _start --gc-sections --cref -o out)
ld.bfd -m "$TARGET_EMULATION" "${arguments[@]}" -Map=theirs
ld "${arguments[@]}" -Map=ours
# GNU ld credits its own symbol and empty sections to the first object.
grep -vE '^ \.(note.GNU-stack|iplt|i?got|rela?\.).*|^_GLOBAL_OFFSET_TABLE_|^ {16}0x0+ +0x0 ' theirs | diff - ours
