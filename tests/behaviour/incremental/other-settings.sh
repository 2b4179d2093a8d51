# Options and compilers that change which tables a patch must keep up.
needs clang-22
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
compile_value_printer -g
edit old.c <<<'int value(void) { return 1; }'
cat >new.c <<'EOF'
long a64l(const char *);
int exported = 1, *pointers[] = {&exported, &exported};
int value(void) { __asm__(".fill 300, 1, 0x90"); return a64l("0") + *pointers[1]; }
EOF
# with LINK-FLAG COMPILER...
with() {
    link=(cc "${usual_flags[@]}" -rdynamic "$1" main.o value.o)
    "${@:2}" -fPIC -c -o value.o old.c
    prepares 1
    "${@:2}" -fPIC -c -o value.o new.c
    patches 3
}
with -Wl,-z,now cc -g -O2 -fno-plt
with -Wl,--hash-style=both cc -gdwarf-4 -O2
with -Wl,--no-gc-sections clang-22 --target="$TARGET-linux-gnu" -g -O1
with -Wl,--strip-debug cc -g

echo 'V1 { global: value; exported; local: *; };' >versions
link=(cc -shared "${usual_flags[@]}" '-Wl,--version-script=versions' value.o) out=libvalue.so program=./host
cp old.o value.o
link_to libvalue.so
link_c host main.o -L. -lvalue
prepares 1
recompile new.c value.o -g -fPIC
patches 3
same 'exported@@V1 value@@V1' "$(exported_symbols libvalue.so)"
echo 'V1 { global: value; local: *; };' >versions
relinks 3
same 'value@@V1' "$(exported_symbols libvalue.so)"
