# These flags change the length and form of the sequences that are relaxed in an executable.
only_on x86_64 i386 x32
cat >value.c <<'EOF'
extern __thread int external;
static __thread int first = 10, second;
__attribute__((visibility("hidden"))) __thread int hidden = 7;
int value(void) { return ++external + ++first + ++second + ++hidden; }
EOF
compile_value_printer
shared libexternal.so <<<'__thread int before = 1, external = 100;'
variants=(-fno-plt -mtls-dialect=gnu2)
if on_target x86_64 && ! linker_is lld; then variants+=(-mcmodel=large); fi
for flag in "${variants[@]}"; do
    recompile value.c value.o -fPIC -O2 "$flag"
    link_c libvalue.so -shared value.o libexternal.o
    for inputs in '-static value.o libexternal.o' '-pie value.o libexternal.o' '-pie value.o libexternal.so' \
        '-no-pie value.o libexternal.so' '-pie libvalue.so'; do
        read -ra words <<<"$inputs"
        link_c "exe$flag" main.o "${words[@]}"
        prints 121 "./exe$flag"
    done
done
