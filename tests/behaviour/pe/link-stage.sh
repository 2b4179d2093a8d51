# veld link finds MinGW's startup files and libraries by itself.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
veld_only
stage() { PATH='' "$LINKER" link "$@"; }
compile_hello
stage hello.o
assert_linker a.exe
prints hello a.exe
link_with stage fixed.exe hello.o --no-pie --strip --target "${TRIPLE%%-*}-pc-windows-gnu"
holds "!($(show fixed.exe dll_flags) & 0x40)"

compile library.cc <<<'int raise() { throw 5; }'
compile main.cc <<<'int raise(); int main() { try { raise(); } catch (int n) { printf("%d\n", n); } }'
link_with stage library.dll --shared --cxx library.o --target "$TRIPLE"
link_with stage a.exe --cxx main.o -L. -llibrary
prints 5 a.exe
stage --static-library library.o -o liblibrary.a
link_with stage a.exe --static --cxx main.o -L. -llibrary
shows 'KERNEL32.dll msvcrt.dll' a.exe libraries
prints 5 a.exe

"$LINKER" link --cxx main.o library.o --linker "$TRIPLE-gcc"
prints 5 a.exe
"$LINKER" link hello.o --linker auto --no-cache -o auto.exe
prints hello auto.exe

refuses --bundle stage hello.o --bundle
refuses --allow-undefined-symbols stage hello.o --shared --allow-undefined-symbols
refuses "cannot find crt2.o for $TRIPLE" stage hello.o --sysroot .
says mingw-w64-
refuses 'unsupported target' stage hello.o --target riscv64-w64-mingw32
