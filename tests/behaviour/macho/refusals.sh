# What cannot be linked gets a message that names the cause, and no output.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

veld_only
macho_hello
macho_value_printer
refuses _value main.o
says main.o
refuses _main main.o hello.o
says main.o hello.o
macho_compile value.c <<<'int value(void) { return 1; }'
refuses _main value.o
refuses 'both _main and _value' main.o value.o -alias _main _other -alias _value _other
refuses 'undefined symbol: _one' hello.o -alias _one _two -alias _two _one
refuses 'page size' hello.o -stack_size 0x1000
{ echo .data && seq -f ".quad segment\$start\$__S%g" 300; } | macho_compile segments.s
refuses 'too many segments' hello.o segments.o
refuses absent.o absent.o
refuses -no_such_option hello.o -no_such_option
refuses -static hello.o -static
refuses riscv hello.o -arch riscv

# The libraries on the search path that have the symbol are named, and a damaged one is passed over.
mkdir lib
macho_archive lib/libarchived.a value.o
ld64 -dylib value.o -o lib/libshared.dylib
echo '--- [' >lib/libdamaged.tbd
refuses -larchived main.o -Llib
says -lshared
fails bare_ld64 -syslibroot "$SDK" hello.o
says 'add -lSystem, which defines it'

ARCH=x86_64 macho_recompile value.c intel.o
refuses intel.o main.o intel.o
macho_recompile value.c phone.o --target=arm64-apple-ios16
refuses phone.o main.o phone.o
says iOS
sed 's/-macos/-ios/g' "$SDK/usr/lib/libc++.tbd" >phone.tbd
refuses phone.tbd hello.o phone.tbd
macho_recompile value.c linux.o --target=aarch64-linux-gnu
refuses linux.o main.o linux.o
echo 'some text' >text.o
refuses text.o hello.o text.o
ld64 -o program hello.o
refuses program main.o program

# dyld cannot write to code, nor follow a chain through a pointer that is misaligned.
macho_compile in-text.s <<<$'.p2align 3\n_pointer_in_text: .quad _puts'
refuses in-text.o hello.o in-text.o
macho_compile misaligned.s <<<$'.data\n.p2align 3\n.quad _main\n.byte 0\n.quad _main'
refuses misaligned.o hello.o misaligned.o
macho_compile direct.s <<<$'.p2align 2\nadrp x0, _optind@PAGE'
refuses _optind hello.o direct.o

macho_compile straddles.s <<<$'.data\n.p2align 14\n.space 16380\n.quad _main'
refuses 'crosses a page boundary' hello.o straddles.o
macho_compile resolver.s <<<$'.globl _chosen\n.symbol_resolver _chosen\n_chosen: ret'
refuses 'symbol resolver' hello.o resolver.o
macho_compile mistyped.s <<<$'.section __DATA,__mine,thread_local_regular\n_local: .long 1'
macho_compile data.c <<<'__attribute__((section("__DATA,__mine"))) int data = 1;'
refuses 'not of the same type' hello.o data.o mistyped.o

# Unwind records are rewritten, so a place among them means nothing.
for scope in '' '.globl _frames'; do
    macho_compile frames.s <<<"$scope"$'\n.section __TEXT,__eh_frame\n_frames: .long 0\n.data\n.p2align 3\n.quad _frames'
    refuses frames.o hello.o frames.o
done

# A failed link leaves the old output alone or removes it.
cp program before
fails ld64 -o program main.o
[[ ! -e program ]] || same_bytes before program
