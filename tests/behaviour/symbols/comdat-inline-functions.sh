# tags: threaded
cat >shared.h <<'EOF'
inline int next() { static int count = 10; return ++count; }
template <class T> struct Box { static inline T item = next(); };
EOF
compile one.cc -fPIE -g <<<'#include "shared.h"
int one() { return next() + Box<int>::item; }'
compile two.cc -fPIE -g <<<'#include "shared.h"
int one(); extern "C" int value() { int first = one(); return first + next() + Box<int>::item; }'
compile_value_printer
for gc in --no-gc-sections --gc-sections; do
    link_cxx exe main.o one.o two.o "-Wl,$gc"
    prints 47 ./exe
done
