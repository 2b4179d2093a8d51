# The programs in examples/ do what their comments say.
veld_only
only_on x86_64
PATH='' "$BUILD/examples/toy_compiler" '6 7 * 2 + 10 -' answer
prints 34 ./answer
assert_linker answer
fails "$BUILD/examples/toy_compiler" '1 2 +' missing/answer
says 'toy_compiler: cannot create output file missing/answer'

compile plugin.c <<'END'
void host_log(const char *);
double cbrt(double);
long root(long x) { host_log("working"); return cbrt(x) + 0.5; }
END
prints $'plugin: working\n3' "$BUILD/examples/jit_host" plugin.o root 27

is_sanitized && exit
compile_hello
"$PYTHON" "$ROOT/examples/link_from_python.py" "$BUILD/libveld.so" 'héllo' hello.o
prints hello ./héllo
fails "$PYTHON" "$ROOT/examples/link_from_python.py" "$BUILD/libveld.so" out hello.o plugin.o hello.o
says 'error: duplicate symbol: main'
