# Meson passes --version in the middle of a whole link command; -v prints the banner and carries on.
compile_hello
cc -o exe hello.o -Wl,--version >banner 2>/dev/null
has GNU cat banner
absent exe

cc -o exe hello.o -Wl,-v >banner 2>/dev/null
has GNU cat banner
assert_linker exe
prints hello ./exe

"$LINKER" -v >banner
has GNU cat banner
absent a.out
