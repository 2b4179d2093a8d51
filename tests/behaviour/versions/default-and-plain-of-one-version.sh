# The loader could not tell the two apart.
not_with lld "keeps both"
compile library.c -fPIC <<'EOF'
void old(void) {}
void new(void) {}
__asm__(".symver old, f@V1\n.symver new, f@@V1");
EOF
echo 'V1 { global: f; };' >map
fails cc -shared -o lib.so library.o -Wl,--version-script=map
veld_says 'duplicate symbol: f@V1'
