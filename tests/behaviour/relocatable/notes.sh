# The stack note, the properties and the build ID describe the whole object.
only_on x86_64 i386 x32
compile a.c -fcf-protection=full <<<'void a(void) {}'
compile b.c -fcf-protection=branch <<<'void b(void) {}'
link_direct joined.o -r --build-id=sha1 a.o b.o
has 'feature: IBT$' readelf -n joined.o
same 1 "$(readelf -n joined.o | grep -c 'x86 feature:')"
has 'Build ID: [0-9a-f]{40}' readelf -n joined.o
has '\.note\.GNU-stack .* 00 +0 ' readelf -S joined.o

compile trampoline.c -Wa,--execstack <<<'void c(void) {}'
link_direct executable.o -r a.o trampoline.o
has '\.note\.GNU-stack .* X ' readelf -S executable.o
link_direct refused.o -r -z noexecstack a.o trampoline.o
if ! linker_is bfd; then lacks '\.note\.GNU-stack .* X ' readelf -S refused.o; fi
compile_start
link_direct exe -z noexecstack start.o executable.o
has 'GNU_STACK .* RW ' readelf -l exe

not_with bfd "lets the inputs' notes decide"
link_direct asked.o -r -z execstack a.o
has '\.note\.GNU-stack .* X ' readelf -S asked.o
