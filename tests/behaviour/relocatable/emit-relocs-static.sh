# The C library's own code has every kind of reference.
only_on x86_64
not_with bfd 'keeps the types of TLS sequences that it has rewritten'
compile_hello
link_c exe -static hello.o -Wl,--emit-relocs
prints hello ./exe
has '^distance [0-9]{4}' "$PYTHON" "$ROOT/tests/behaviour/relocatable/recompute.py" exe
strip exe
prints hello ./exe

veld_only
fails cc -o stripped hello.o -Wl,--emit-relocs -s
says --emit-relocs --strip-all
