# tags: slow
veld_only
compile part.cc -fPIC -g -O1 -gz <<'EOF'
extern "C" int puts(const char *);
thread_local int per_thread = 1;
inline int &counter() { static int count; return count; }
[[gnu::constructor(200)]] static void construct() { counter() += per_thread; }
int part() { try { return puts("text"); } catch (int thrown) { return thrown; } }
EOF
damage part.o -shared --eh-frame-hdr --gc-sections --build-id

protection=()
if on_x86; then protection=(-fcf-protection); fi
compile start.c -fPIC -O1 -fcommon "${protection[@]}" <<'EOF'
__thread int per_thread = 1;
int common, *pointer = &common;
const char *__tls_get_addr(void) { return "text"; }
const char *__tls_get_offset(void) { return "more text"; }
const char *___tls_get_addr(void) { return "other text"; }
double _start(void) { return per_thread * 1.5 + *pointer; }
EOF
damage start.o -static --eh-frame-hdr
