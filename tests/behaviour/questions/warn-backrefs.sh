# The warning comes exactly when GNU ld would refuse the order.
compile main.c -fPIE <<<'int a(void); int _start(void) { return a(); }'
archive liba.a <<<'int b(void); int a(void) { return b(); }'
archive libb.a <<<'int b(void) { return 1; }'
cp libb.a libcopy.a
shared libdynamic.so -nostdlib <<<'int b(void) { return 1; }'
echo 'GROUP(libb.a liba.a)' >grouped.ld
echo 'INPUT(libb.a liba.a)' >listed.ld

accepted() { if linker_is bfd; then ld "$@"; else silently ld --warn-backrefs "$@"; fi; }
refused() {
    if linker_is bfd; then fails ld "$@"; else succeeds ld --warn-backrefs "$@" && says 'backward reference'; fi
}
not_with lld 'warns in other cases'

accepted main.o liba.a libb.a
accepted main.o libb.a liba.a libb.a
accepted main.o libb.a liba.a libcopy.a
accepted main.o --start-group libb.a liba.a --end-group
accepted main.o grouped.ld
accepted -u b main.o libb.a liba.a
accepted --whole-archive libb.a --no-whole-archive main.o liba.a
accepted libdynamic.so main.o liba.a
refused liba.a libb.a main.o
refused main.o listed.ld
refused main.o --start-group libb.a --end-group --start-group liba.a --end-group
refused --as-needed libdynamic.so main.o liba.a
refused main.o libb.a liba.a
veld_says 'b in liba.a(liba.o) refers to libb.a(libb.o)' 'hint: GNU ld needs libb.a to come after liba.a'
if linker_is veld; then
    accepted main.o libb.a liba.a --warn-backrefs-exclude='*b.a'
    accepted main.o libb.a liba.a --no-warn-backrefs
    accepted main.o --start-lib libb.o liba.o --end-lib
fi
