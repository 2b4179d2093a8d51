compile_hello
link_c exe -static hello.o
prints hello ./exe
lacks 'INTERP|DYNAMIC' readelf -l exe
