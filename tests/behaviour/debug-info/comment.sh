compile_hello
compile other.s <<<'.ident "another compiler"'
link_c exe hello.o other.o other.o
has GCC readelf -p .comment exe
same 1 "$(readelf -p .comment exe | grep -c 'another compiler')"
