cat >value.c <<'EOF'
__attribute__((weak)) extern __thread int optional;
__attribute__((weak)) extern int optional_is_there;
int value(void) { return &optional_is_there ? optional : 42; }
EOF
compile_value_printer
for model in global-dynamic initial-exec; do
    recompile value.c value.o -fPIC "-ftls-model=$model"
    for kind in -pie -no-pie -static; do
        link_c exe "$kind" main.o value.o
        prints 42 ./exe
    done
done
