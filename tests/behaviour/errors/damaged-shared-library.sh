# tags: slow
veld_only
echo 'V1 { global: value; data; local: *; };' >versions.map
shared libvalue.so -nostartfiles -s -Wl,--version-script=versions.map,-z,max-page-size=16,-z,norelro,-z,noseparate-code \
    <<<'int puts(const char *), data = 1; int value(void) { return puts(""); }'
compile start.c -fno-PIE <<<'extern int data, value(void); int _start(void) { return data + value(); }'
damage libvalue.so start.o --allow-shlib-undefined
