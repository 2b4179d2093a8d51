shared plugin.so <<<'int from_host(void); int entry(void) { return from_host(); }'
compile main.c -fPIE <<'EOF'
#include <dlfcn.h>
int printf(const char *, ...), other;
int from_host(void) { return 42; }
int main(void) {
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    printf("%d\n", plugin ? ((int (*)(void))dlsym(plugin, "entry"))() : -1);
}
EOF
echo '{ from_*; };' >exports.list
check() {
    link_c exe main.o -Wl,--gc-sections "${@:3}"
    prints "$1" ./exe
    same "$2" "$(exported_symbols exe)"
}
check -1 ''
check 42 'from_host main other' -Wl,--export-dynamic
check -1 '' -Wl,-E,--no-export-dynamic
check 42 from_host -Wl,--export-dynamic-symbol=from_host
check 42 from_host -Wl,--dynamic-list=exports.list
