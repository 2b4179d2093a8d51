compile_hello -fno-PIE
link_c exe -no-pie hello.o
prints hello ./exe
has 'Type: +EXEC' readelf -h exe
