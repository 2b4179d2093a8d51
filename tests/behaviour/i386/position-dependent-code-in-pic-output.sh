# Such code does not load %ebx, so its calls are patched by the loader and do not go through the PLT.
only_on i386
not_with lld "has no dynamic R_386_PC32"
compile value.c -fno-pic <<'EOF'
int atoi(const char *), number = 2;
static const char *text = "40";
int value(void) { return atoi(text) + number; }
EOF
compile_value_printer -fno-pie
link_c libvalue.so -shared -Wl,-z,notext value.o
has 'R_386_PC32 .* atoi' readelf -r libvalue.so
has TEXTREL readelf -d libvalue.so
link_c exe -pie -Wl,-z,notext main.o libvalue.so
prints 42 ./exe
fails cc -shared -Wl,-z,text -o refused.so value.o
absent refused.so
