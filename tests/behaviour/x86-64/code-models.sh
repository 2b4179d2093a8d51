only_on x86_64
cat >value.c <<'EOF'
extern int external, function(void);
static int big[1 << 15] = {[20000] = 10}, zeros[1 << 15];
static const int constants[1 << 15] = {[20000] = 10};
volatile int index_ = 20000;
int value(void) {
    switch (index_ % 7) { case 0: return 1; case 2: return external; case 3: return zeros[3]++; case 4: return big[1]++; case 5: return 9; }
    return big[index_] + constants[index_] + zeros[index_] + external + function();
}
EOF
shared libother.so <<<'int external = 20; int function(void) { return 2; }'
compile_value_printer
for model in small medium large; do
    recompile value.c fixed.o -O1 -fno-PIE "-mcmodel=$model"
    recompile value.c pic.o -O1 -fPIC "-mcmodel=$model"
    link_c libvalue.so -shared pic.o
    for inputs in '-no-pie fixed.o' '-pie pic.o' '-pie libvalue.so'; do
        read -ra words <<<"$inputs"
        link_c "$model" main.o "${words[@]}" -Wl,--no-as-needed libother.so
        prints 42 "./$model"
    done
done
