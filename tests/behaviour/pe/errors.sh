# A link that cannot be right is refused, with the messages that ELF links give.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
veld_only
compile main.cc -g <<'END'
namespace store { int value(int); }
extern "C" int __stdcall WSACleanup(void);
int main() { return store::value(1) + WSACleanup(); }
END
compile near.cc <<<'namespace store { int value(long) { return 0; } }'
refuses 'undefined symbol: store::value(int)' cxx main.o near.o
says main.cc:3 'store::value(long)' -lws2_32
compile_hello -g
cp hello.o again.o
refuses "duplicate symbol: " cc hello.o again.o
says hello.c:2 again.o
refuses -lnothing cc hello.o -lnothing

compile_start
echo 'int other(void) { return 0; }' >other.c
clang-22 -c --target=arm64ec-w64-mingw32 other.c -o hybrid.o
refuses ARM64EC ld start.o hybrid.o
refuses ARM64EC "$LINKER" hybrid.o
refuses ARM64EC "$LINKER" -m arm64ecpe hybrid.o
refuses ARM64X "$LINKER" -m arm64xpe hybrid.o
clang-22 -c --target=aarch64-w64-mingw32 other.c -o arm64.o
refuses arm64.o ld start.o arm64.o
clang-22 -c other.c -o elf.o
refuses elf.o ld start.o elf.o
head -c 100 start.o >cut.o
refuses cut.o ld cut.o
refuses -r ld -r start.o
refuses 'entry point 0x1000 lies outside' ld start.o -e 0x1000
refuses 'entry point constant lies outside' ld start.o --defsym=constant=1 -e constant
refuses 'put its --defsym first' ld start.o --defsym=early=late+1 --defsym=late=1
echo 'SECTIONS { .text : { *(.text) } }' >layout.ld
refuses script ld start.o -T layout.ld

if on_target x86_64; then
    compile absolute.s <<<'.data; .long mainCRTStartup'
    refuses 'out of range' ld start.o absolute.o
    says absolute.o mainCRTStartup
    link_direct low.exe start.o absolute.o --image-base=0x400000 --disable-dynamicbase
    # The processor extends this field's sign.
    compile signed.s <<<"movq \$mainCRTStartup, %rax"
    link_direct low.exe start.o signed.o --image-base=0x70000000 --disable-dynamicbase
    refuses 'out of range' ld start.o signed.o --image-base=0x80000000 --disable-dynamicbase
else
    echo 'STACKSIZE 0x100001000' >stack.def
    refuses 'does not fit in a 32-bit image' ld start.o stack.def
fi

# Weak externals that only fall back on each other define nothing.
clang_compile circle.s <<<'.weak one; .set one, two'
clang_compile back.s <<<'.weak two; .set two, one'
compile use.s <<<'.data; .rva one'
refuses 'undefined symbol: one' ld start.o circle.o back.o use.o
