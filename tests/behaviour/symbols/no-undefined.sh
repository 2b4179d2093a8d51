compile part.c -fPIC <<<'int missing(void), puts(const char *); int part(void) { return missing() + puts(""); }'
link_c libpart.so -shared part.o
for option in --no-undefined -z,defs; do
    fails cc -o libpart.so -shared part.o "-Wl,$option"
    says undefined missing part.o
done
link_c libpart.so -shared part.o -Wl,-z,defs,-z,undefs
