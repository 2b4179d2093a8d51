# The plugin is loaded only for IR. An object that holds nothing else is never linked as if it were empty.
veld_only
# shellcheck source=../../lto-lib.sh
. "$ROOT/tests/lto-lib.sh"
use_compiler gcc
compile_start
link_direct exe -plugin ./no-such-plugin.so -plugin-opt=-fresolution=x start.o

ir_value_printer -ffat-lto-objects
ir value.c -ffat-lto-objects <<<'int value(void) { return 42; }'
link_c optimised main.o value.o
prints 42 ./optimised
lacks ' value$' nm optimised
link_c plain -fno-lto main.o value.o
has ' value$' nm plain

driver -c value.c -o slim.o
fails ld -o out -shared slim.o
says "slim.o: holds only GCC's IR" 'gcc -flto'
fails ld -o out -shared slim.o -plugin ./no-such-plugin.so
says 'cannot load the LTO plugin' no-such-plugin.so
fails ld -o out -r slim.o start.o
says "slim.o: holds only GCC's IR"
driver -c main.c -o slim-main.o
ld -r -o joined.o slim.o slim-main.o
link_ir exe joined.o
prints 42 ./exe

on_target x86_64 || exit 0
use_compiler clang
driver -c value.c -o bitcode.o
fails cc -o out main.o bitcode.o
says 'bitcode.o: holds only LLVM bitcode' 'does not read'
# gcc's fat object is linked as machine code.
link_ir exe main.o bitcode.o
prints 42 ./exe
# clang names no plugin to a linker that it takes for lld.
ln -s "$LINKER" ld.lld
driver -ffat-lto-objects -c value.c -o fat.o
driver -c main.c
for input in bitcode.o fat.o; do
    link_ir exe -B. --ld-path=./ld.lld -fuse-ld=lld -ffat-lto-objects main.o "$input"
    prints 42 ./exe
    lacks ' value$' nm exe
done
link_ir exe main.o fat.o -Wl,--no-fat-lto-objects
has ' value$' nm exe
link_ir exe main.o fat.o -Wl,--no-fat-lto-objects,--fat-lto-objects
lacks ' value$' nm exe
