# GNU's assembler leaves labels for shrinking to work with, which a program does not list.
only_on loongarch64
compile_hello -g
has 'L0\^A' readelf -s hello.o
link_c exe hello.o
prints hello ./exe
lacks 'L0\^A| \.L' readelf -s exe
link_c exe hello.o -Wl,--discard-none
has 'L0\^A' readelf -s exe
