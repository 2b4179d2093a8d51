# Options that restate a default show only after their opposites.
veld_only
compile_value_printer
archive libvalue.a <<<'int value(void) { return 1; }'
shared libvalue.so <<<'int value(void) { return 2; }'
for choice in archive:1 archive,-a,shared:2 archive,-a,default:2; do
    link_c exe main.o -L. "-Wl,--push-state,-a,${choice%:*}" -lvalue -Wl,--pop-state
    prints "${choice#*:}" ./exe
done

link_c exe main.o libvalue.so -Wl,-z,now,-z,lazy
lacks 'NOW' readelf -d exe

compile weak.c -fPIE <<<'extern int hook __attribute__((weak)); int main(void) { return &hook != 0; }'
link_c exe -pie weak.o -Wl,-z,nodynamic-undefined-weak,-z,dynamic-undefined-weak
has ' hook$' nm -D exe
link_c exe -pie weak.o -Wl,-z,dynamic-undefined-weak,-z,nodynamic-undefined-weak
lacks ' hook$' nm -D exe
