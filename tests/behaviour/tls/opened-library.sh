shared plugin.so <<<'__thread int global = 40; static __thread char big[1 << 16]; int value(void) { return ++global + ++big[999]; }'
lacks STATIC_TLS readelf -d plugin.so
compile main.c -fPIE <<'EOF'
#include <dlfcn.h>
int printf(const char *, ...);
int main(void) {
    void *plugin = dlopen("./plugin.so", RTLD_LAZY);
    int value = ((int (*)(void))dlsym(plugin, "value"))();
    printf("%d %d\n", value, *(int *)dlsym(plugin, "global"));
}
EOF
link_c exe main.o
prints '42 41' ./exe
