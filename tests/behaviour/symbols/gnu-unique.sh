# Two libraries opened privately still share a unique symbol.
needs_glibc "which has no unique symbols"
compile plugin.cc -fPIC <<'EOF'
inline int &counter() { static int count; return count; }
extern "C" int next() { return ++counter(); }
EOF
link_c one.so -shared plugin.o
link_c two.so -shared plugin.o
has ' u _ZZ7counter' nm -D one.so
compile main.c -fPIE <<'EOF'
#include <dlfcn.h>
int printf(const char *, ...);
static int next(const char *path) { return ((int (*)(void))dlsym(dlopen(path, RTLD_NOW | RTLD_LOCAL), "next"))(); }
int main(void) { next("./one.so"); printf("%d\n", next("./two.so")); }
EOF
link_c exe main.o
prints 2 ./exe
