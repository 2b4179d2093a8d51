veld_only
compile_hello
archive libparts.a -ffunction-sections <<<'void plugin_one(void) {} void unrelated(void) {}'
archive libmore.a <<<'void plugin_two(void) {}'
archive libother.a <<<'void other(void) {}'
link_c exe hello.o libparts.a libmore.a libother.a -Wl,--undefined-glob='plugin_*',--gc-sections
same 'plugin_one plugin_two' "$(nm exe | grep -oE 'plugin_.*|unrelated|other' | xargs)"

compile_value_printer
compile common.c -fcommon <<<'int block; int value(void) { return block; }'
archive libdata.a <<<'int block = 7;'
link_c exe main.o common.o libdata.a -Wl,--no-fortran-common
prints 0 ./exe
link_c exe main.o common.o libdata.a -Wl,--no-fortran-common,--fortran-common
prints 7 ./exe
ld -r -o typed.o common.o -z common
has 'COMMON +GLOBAL.*COM block' readelf -s typed.o
ld -r -o untyped.o typed.o -z nocommon
has 'OBJECT +GLOBAL.*COM block' readelf -s untyped.o

compile limit.s <<<$'.globl limit\n.set limit, 5'
cp limit.o again.o
link_c exe hello.o limit.o again.o
fails cc -o exe hello.o limit.o again.o -Wl,--disable-multiple-abs-defs
says 'duplicate symbol: limit'
