# Large sections lie beyond everything that 32-bit references must reach.
only_on x86_64
compile large.c -fPIE -mcmodel=medium -fcommon <<'EOF'
static char huge[3L << 30];
char huge_common[1 << 20];
char table[1 << 20] = {40};
int large(void) { huge[sizeof huge - 1] = huge_common[5] = 1; return table[0] + huge[sizeof huge - 1]; }
EOF
# lld does not know large commons.
if linker_is lld; then recompile large.c large.o -fPIE -mcmodel=medium; fi
compile value.c -fPIE -fcommon <<<'int large(void), common; static int zeroed; int value(void) { return large() + ++zeroed + common; }'
compile_value_printer
for kind in -pie -no-pie; do
    link_c exe "$kind" large.o main.o value.o
    prints 42 ./exe
done
