compile value.c -fPIE -O2 -ftls-model=local-exec <<'EOF'
__thread int initialised[3] = {1, 2, 40}, zeroed[3];
int value(void) { return initialised[2] + initialised[1] + zeroed[2]; }
EOF
compile_value_printer
prints_in_every_kind 42 link_c main.o value.o

only_on x86_64
fails cc -o libvalue.so -shared value.o
says value.o R_X86_64_TPOFF32
