# tags: threaded
compile parts.c -fPIE -ffunction-sections -fdata-sections <<'EOF'
int nowhere(void), dead_two(void);
int live_data = 40, dead_data = 1, dead_zeros[9];
int *live_pointer = &live_data;
__thread int live_tls = 2, dead_tls = 3;
int dead_one(void) { return dead_two() + dead_data + dead_tls + dead_zeros[0]; }
int dead_two(void) { return dead_one() + nowhere() + __builtin_puts("dead string"); }
int value(void) { return *live_pointer + live_tls; }
EOF
compile_value_printer
succeeds link_c exe main.o parts.o -Wl,--gc-sections,--print-gc-sections
says .text.dead_one parts.o
prints 42 ./exe
# s390x's code takes its thread offsets from one pool.
if on_target s390x; then lacks 'dead_[^t]' nm exe; else lacks 'dead_' nm exe; fi
fails cc -o exe main.o parts.o -Wl,--gc-sections,--no-gc-sections
says nowhere
