only_on x86_64
needs musl-gcc
musl() { musl-gcc -B "$LINKER_DIR" "$@"; }
cat >value.c <<'EOF'
__thread int per_thread = 40;
static int constructed;
__attribute__((constructor)) static void construct(void) { constructed = 2; }
int value(void) { return per_thread + constructed; }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
int value(void);
int main(void) { fprintf(stdout, "%d\n", value()); }
EOF
musl -c -fPIC value.c main.c
link_with musl libvalue.so -shared value.o
for kind in -pie -no-pie; do
    link_with musl exe "$kind" main.o -L. -lvalue
    prints 42 ./exe
done

# musl-gcc names an interpreter even for a static link; using it would crash the program.
not_with lld "writes the interpreter into a static program"
link_with musl exe -static main.o value.o
prints 42 ./exe
lacks INTERP readelf -l exe
