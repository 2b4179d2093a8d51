compile_hello -g
link_c exe hello.o -Wl,--strip-debug
prints hello ./exe
lacks '\.debug_' readelf -S exe
has ' T main$' nm exe
link_c exe hello.o -Wl,--strip-all
prints hello ./exe
lacks '\.debug_|\.symtab|\.strtab' readelf -S exe

# The stronger option wins in either order.
veld_only
link_c exe hello.o -Wl,-s,-S
lacks '\.symtab' readelf -S exe
