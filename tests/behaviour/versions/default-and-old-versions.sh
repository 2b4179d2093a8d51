# A program keeps the version that it was linked against when the library moves on.
needs_glibc "whose loader ignores versions"
compile_value_printer
echo 'V1 { value; };' >old.map
shared libvalue.so -Wl,--version-script=old.map <<<'int value(void) { return 1; }'
link_c old main.o libvalue.so

echo 'V1 { global: value; local: *; }; V2 { value; } V1;' >new.map
shared libvalue.so -Wl,--version-script=new.map <<'EOF'
__attribute__((symver("value@V1"))) int old_value(void) { return 1; }
__attribute__((symver("value@@V2"))) int new_value(void) { return 2; }
EOF
same 'value@@V2 value@V1' "$(exported_symbols libvalue.so)"
link_c new main.o libvalue.so
prints 1 ./old
prints 2 ./new

{ echo '__asm__(".symver value, value@V1");' && cat main.c; } | compile pinned.c -fPIE
link_c pinned pinned.o libvalue.so
prints 1 ./pinned

not_with lld "does not record a version's parent"
has 'Parent 1: V1' readelf -V libvalue.so
