# Older start-up files bracket the lists with -1 and 0, which must never be called.
compile_hello
printf '.section %s,"aw"\n.balign 8\n.dc.a -1\n' .ctors .dtors | compile crtbegin.s
printf '.section %s,"aw"\n.balign 8\n.dc.a 0\n' .ctors .dtors | compile crtend.s
cp crtbegin.o crtbeginS.o
cp crtend.o crtendS.o
link_c exe ./crtbegin.o hello.o ./crtend.o
prints hello ./exe
link_c exe ./crtbeginS.o hello.o ./crtendS.o
prints hello ./exe
