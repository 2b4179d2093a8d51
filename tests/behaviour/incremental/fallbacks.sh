# What cannot be patched is linked in full, with the reason.
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
prepare_value_printer
link+=('-Wl,-z,now')
falls_back option 1
edit other.c <<<'int other;'
link+=(other.o)
prepares 1
link=(cc "${usual_flags[@]}" other.o value.o main.o '-Wl,-z,now')
falls_back order 1

edit value.c <<<'int value(void) { __asm__(".fill 200000, 1, 0x90"); return 2; }'
falls_back '\.text' 2
noted 'full link: .*reserve'
set_value 3
patches 3

# after_edit REASON-REGEX EXPECTED [FLAG...] <SOURCE
after_edit() {
    link=(cc "${usual_flags[@]}" main.o value.o)
    set_value 1
    prepares 1
    edit value.c "${@:3}"
    falls_back "$1" "$2"
}
after_edit 'macro|g3' 4 -g3 <<<'int value(void) { return 4; }'
oldest=2.2.5
if on_target aarch64; then oldest=2.17; fi
after_edit 'symver|version' 5 -DOLDEST="\"$oldest\"" <<<'__asm__(".symver convert, a64l@GLIBC_" OLDEST); long convert(char *); int value(void) { return convert("3"); }'
after_edit ctors 6 <<<'static int n; static void set(void) { n = 6; } __attribute__((used, section(".ctors"))) static void *call = set; int value(void) { return n; }'
after_edit ifunc 7 <<<'static int seven(void) { return 7; } static void *choose(void) { return seven; } static int chosen(void) __attribute__((ifunc("choose"))); int value(void) { return chosen(); }'

# with_option REASON-REGEX OPTION
with_option() {
    link=(cc main.o value.o "$2")
    set_value 1
    prepares 1
    set_value 8
    falls_back "$1" 8
}
echo 'SECTIONS { .extra : { *(.extra) } } INSERT AFTER .data;' >layout.ld
with_option 'script|SECTIONS' -Wl,-T,layout.ld
with_option emit-relocs -Wl,--emit-relocs
with_option map -Wl,-Map=map
succeeds relink
has "$(address_of exe value | sed 's/0x0*//').* value\$" cat map

link=(ld -r main.o value.o) out=both.o
succeeds relink
set_value 9
succeeds relink
noted 'full link: .*(relocatable|-r)'
link_c whole both.o
prints 9 ./whole
