compile value.c -fPIC <<<'__attribute__((symver("value@@NOWHERE"))) int implementation(void) { return 1; }'
echo 'V1 { *; };' >versions.map
fails cc -o libvalue.so -shared value.o -Wl,--version-script=versions.map
says NOWHERE
