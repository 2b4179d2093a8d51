compile_hello
link_c exe -pie hello.o
prints hello ./exe
has 'Type: +DYN' readelf -h exe
has 'FLAGS_1.*PIE' readelf -d exe
