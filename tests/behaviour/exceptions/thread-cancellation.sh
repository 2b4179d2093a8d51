# The C library unwinds the thread through its own frames and the program's.
needs_glibc "which ends threads without unwinding"
compile main.cc -fPIE <<'EOF'
#include <pthread.h>
extern "C" int puts(const char *);
struct Guard { ~Guard() { puts("unwound"); } };
static void *body(void *) { Guard guard; pthread_exit(nullptr); }
int main() { pthread_t thread; pthread_create(&thread, nullptr, body, nullptr); pthread_join(thread, nullptr); }
EOF
prints_in_every_kind unwound link_cxx main.o
