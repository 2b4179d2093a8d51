# One input section is read-only and another of the same name is writable: the output is one writable section.
compile constant.c -fPIE <<<'__attribute__((section("table"))) const int constant = 40;'
compile pointer.c -fPIE <<'EOF'
extern const int constant;
static int two = 2, one = 1;
__attribute__((section("table"))) int *pointer = &one;
int value(void) { pointer = &two; return constant + *pointer; }
EOF
compile_value_printer
for order in 'constant.o pointer.o' 'pointer.o constant.o'; do
    read -ra objects <<<"$order"
    link_c exe -pie main.o "${objects[@]}"
    prints 42 ./exe
    same 1 "$(readelf -S exe | grep -c ' table ')"
    has ' table .* WA ' readelf -S exe
done
