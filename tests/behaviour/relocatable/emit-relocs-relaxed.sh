# A record for relaxed code has the type of the new instruction, and lies at its operand.
only_on x86_64 i386 x32
not_with bfd 'keeps the types of TLS sequences that it has rewritten'
shared libother.so <<<'__thread int imported = 20;'
compile data.c -fPIC <<<'__thread int padding = 9, global = 10; int datum = 5; int function(void) { return 3; }'
cat >value.c <<'END'
extern __thread int global, imported;
extern __thread int padding __attribute__((tls_model("initial-exec")));
static __thread volatile int first = 1, second = 2;
extern int datum, function(void);
int value(void) { return global + imported + padding + first + second + datum + function(); }
END
compile_value_printer
variants=(-mtls-dialect=gnu -mtls-dialect=gnu2 -fno-plt)
if on_target x86_64; then variants+=(-mcmodel=large); fi
for variant in "${variants[@]}"; do
    recompile value.c value.o -O1 -fPIC "$variant"
    link_c exe -no-pie main.o value.o data.o libother.so -Wl,--emit-relocs
    prints 50 ./exe
    has '^thread [3-9]' "$PYTHON" "$ROOT/tests/behaviour/relocatable/recompute.py" exe
    lacks 'TLSGD|TLSLD|TLSDESC|DTPOFF|TLS_GD|TLS_LD|DESC|tls_get_addr' readelf -r exe
    has '(GOTTPOFF|TLS_GOTIE) .* imported' readelf -r exe
    has '(TPOFF32|TLS_LE) .* global' readelf -r exe
    if [[ $variant != -mcmodel=large ]]; then has '(PC32|386_32) .* datum' readelf -r exe; fi
done

# Nothing of the kind is rewritten in a library.
recompile value.c value.o -O1 -fPIC
link_c libvalue.so -shared value.o data.o libother.so -Wl,--emit-relocs
has '(TLSGD|TLS_GD) .* global' readelf -r libvalue.so
has '(GOTPCRELX|GOT32X) .* datum' readelf -r libvalue.so
link_c exe main.o libvalue.so libother.so
prints 50 ./exe
