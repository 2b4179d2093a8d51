veld_only
# wants NAME.c LIBRARY <SOURCE: compiles it with what Clang makes of `#pragma comment(lib, "LIBRARY")`.
wants() {
    local request=".pushsection .deplibs,\\\"MS\\\",%0x6fff4c04,1; .asciz \\\"$2\\\"; .popsection"
    { cat && echo "__asm__(\"$request\");"; } | compile "$1" -fPIC
}
mkdir lib
compile_value_printer
wants value.c outer <<<'int outer(void); int value(void) { return outer(); }'
wants outer.c libinner.a <<<'int inner(void); int outer(void) { return inner() + 2; }'
wants inner.c outer <<<'int inner(void) { return 40; }'
ar rcs lib/libouter.a outer.o
ar rcs lib/libinner.a inner.o

prints_in_every_kind 42 link_c main.o value.o -Llib -Wl,--dependent-libraries
link_c exe main.o value.o -Llib -Wl,--dependent-libraries,--incremental
prints 42 ./exe
fails cc -o exe main.o value.o -Llib -Wl,--dependent-libraries,--no-dependent-libraries
says 'undefined symbol: outer'
fails cc -o exe main.o value.o -Wl,--dependent-libraries
says 'cannot find -louter'
