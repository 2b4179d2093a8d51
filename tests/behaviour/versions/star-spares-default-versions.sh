not_with bfd "hides both"
compile library.c -fPIC <<'EOF'
void old(void) {}
void new(void) {}
void named(void) {}
__asm__(".symver old, f@V1\n.symver new, f@@V2\n.symver named, g@@V2");
EOF
echo 'V1 { local: *; }; V2 { local: g; *; };' >map
link_c lib.so -shared library.o -Wl,--version-script=map
same 'f@@V2' "$(exported_symbols lib.so)"
