# The symbol exists, but is hidden, of another version, or in a library that the link does not name.
veld_only
not_on ppc64 "reports name a function's descriptor, not its code"
compile_value_printer

shared libhidden.so <<<'__attribute__((visibility("hidden"))) int value(void) { return 1; }'
fails cc main.o libhidden.so
says 'libhidden.so has it but does not export it' 'defined in libhidden.so'

echo 'V1 {}; V2 {};' >versions
shared libold.so -Wl,--version-script=versions <<<'int old(void) { return 1; } __asm__(".symver old, value@V1");'
fails cc main.o libold.so
says 'it exists only as version V1'
compile newer.c -fPIE <<<'int f(void); __asm__(".symver f, value@V2"); int main(void) { return f(); }'
fails cc newer.o libold.so
says 'undefined symbol: value@V2' 'version V2 is wanted, but the definition has version V1'

compile value.c -fPIC <<<'int value(void) { return 1; }'
link_c libvalue.so.1 -shared -Wl,-soname,libvalue.so.1 value.o
shared libouter.so -Wl,--no-as-needed,-rpath,"$PWD" libvalue.so.1 <<<'int outer;'
# Under a sysroot, a run path leads into it.
fails cc main.o libouter.so ${TARGET_SYSROOT:+"-Wl,-rpath-link,$PWD"}
says 'libvalue.so.1 defines it, but only another library depends on that'

compile strict.c -fPIE <<<'__attribute__((visibility("hidden"))) int value(void); int main(void) { return value(); }'
fails cc strict.o libvalue.so.1
says 'undefined symbol: value (hidden)' "rules out a shared library's definition" 'defined in libvalue.so.1'

shared libcalls.so <<<'int callback(void); int value(void) { return callback(); }'
compile callback.c -g -fvisibility=hidden <<<'int callback(void) { return 1; }'
fails cc main.o callback.o libcalls.so
says 'referenced by libcalls.so' 'it is defined, but hidden' 'defined at callback.c:1 '
