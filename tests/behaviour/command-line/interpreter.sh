compile_hello
link_c exe hello.o -Wl,--dynamic-linker=/some/loader.so
has 'interpreter: /some/loader.so\]' readelf -l exe
