# tags: threaded
cat >error.h <<'EOF'
extern "C" int printf(const char *, ...);
struct Error { virtual ~Error() {} int code = 42; };
struct Derived : Error {};
struct Guard { ~Guard() { printf("unwound "); } };
EOF
compile thrower.cc -fPIC -O2 -ffunction-sections <<'EOF'
#include "error.h"
void unused() { Guard guard; throw 1; }
void thrower() { Guard guard; throw Derived(); }
EOF
compile main.cc -fPIE -ffunction-sections <<'EOF'
#include "error.h"
void thrower();
int main() { try { thrower(); } catch (int) { printf("wrong"); } catch (const Error &error) { printf("%d", error.code); } }
EOF
prints_in_every_kind 'unwound 42' link_cxx main.o thrower.o -Wl,--gc-sections
lacks _Z6unusedv nm exe-pie
link_cxx libthrower.so -shared thrower.o
recompile main.cc fixed.o -fno-PIE
link_cxx exe -no-pie fixed.o libthrower.so
prints 'unwound 42' ./exe
link_cxx exe main.o libthrower.so
prints 'unwound 42' ./exe
