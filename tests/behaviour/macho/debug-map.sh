# dsymutil finds the DWARF of objects and archive members through the debug map.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

# The line that the dSYM gives for a function.
line_of() { llvm-symbolizer-22 --basenames --obj="$1.dSYM/Contents/Resources/DWARF/$1" "$(($(macho_address "$1" "$2") + ${3-0}))" | sed -n '2s/:[0-9]*$//p'; }

# What dsymutil reads, without the addresses in the output.
debug_map() { dsymutil-22 --dump-debug-map "$1" | sed -E '/binary-path/d; s/binAddr: 0x[0-9A-F]+, //' | sort; }

check() {
    macho_compile main.c -g -O0 -fcommon <<'END'
int value(void), whole(void), tentative;
static int own = 1;
__attribute__((visibility("hidden"))) int hidden = 2;
static int helper(void) { return own++ + hidden + tentative; }
int unused(void) { return 0; }
int main(void) { printf("%d\n", helper() + value() + whole()); }
END
    macho_compile value.c -gdwarf-5 <<<$'\nint value(void) { return 30; }'
    printf '%s\n' '.globl _whole' '.p2align 2' _first: ret _whole: "$([[ $ARCH == arm64 ]] && echo 'mov w0, #9' || echo "movl \$9, %eax")" ret |
        macho_compile whole.s
    touch -d '2020-02-03 04:05:06 UTC' main.o value.o
    llvm-ar-22 --format=darwin rcsU libvalue.a value.o
    links_and_prints 42 main.o whole.o libvalue.a -dead_strip
    silently dsymutil-22 exe
    succeeds llvm-dwarfdump-22 --verify exe.dSYM
    same 'main.c:4 main.c:6 value.c:2' "$(line_of exe _helper) $(line_of exe _main 4) $(line_of exe _value)"
    for name in own hidden tentative; do
        has "DW_OP_addr $(printf '%#x' "$(macho_address exe "_$name")")" llvm-dwarfdump-22 --name="$name" exe.dSYM
    done
    lacks 'unused|whole' debug_map exe
    [[ ! -e exe.ld64 ]] || same "$(debug_map exe.ld64)" "$(debug_map exe)"
    has "^0+5e379bf2 .* OSO $PWD/libvalue.a\(value.o\)" llvm-nm-22 -ap exe

    ZERO_AR_DATE=1 ld64 -o dateless main.o whole.o libvalue.a -oso_prefix "$PWD/"
    has '^0+ .* OSO main.o$' llvm-nm-22 -ap dateless
    mv dateless before
    touch main.o
    ZERO_AR_DATE=1 ld64 -o dateless main.o whole.o libvalue.a -oso_prefix .
    same_bytes before dateless
    silently dsymutil-22 dateless

    ld64 -o few main.o whole.o libvalue.a -x
    has 'sym: _helper' debug_map few
    ld64 -o none main.o whole.o libvalue.a -S
    lacks ' - ' llvm-nm-22 -ap none
}
on_each_cpu check
