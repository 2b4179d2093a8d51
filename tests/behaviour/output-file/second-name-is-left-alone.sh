compile_hello
echo precious >original
ln original exe
link_c exe hello.o
prints hello ./exe
same precious "$(<original)"

ln -s original symbolic
link_c symbolic hello.o
prints hello ./symbolic
same precious "$(<original)"
