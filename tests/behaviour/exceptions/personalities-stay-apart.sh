# These two objects have CIEs with the same bytes, but C's routine cannot catch what C++'s can.
compile cleanup.c -fPIE -fexceptions <<'EOF'
int cleaned;
void thrower(void);
static void clean(int *amount) { cleaned = *amount; }
void with_cleanup(void) { __attribute__((cleanup(clean))) int amount = 2; thrower(); }
EOF
compile value.cc -fPIE <<'EOF'
extern "C" {
extern int cleaned;
void with_cleanup();
void thrower() { throw 40; }
int value() { try { with_cleanup(); } catch (int thrown) { return thrown + cleaned; } return 0; }
}
EOF
compile_value_printer
link_cxx exe main.o cleanup.o value.o -Wl,--gc-sections
prints 42 ./exe
