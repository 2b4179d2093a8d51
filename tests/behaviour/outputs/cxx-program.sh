# Virtual calls, templates, static objects and the C++ library, in every kind of executable.
cat >shape.h <<'EOF'
extern "C" int printf(const char *, ...);
struct Shape { virtual int sides() const { return 0; } virtual ~Shape() {} };
template <int N> struct Polygon : Shape { int sides() const override { return N; } };
inline int &made() { static int count; return count; }
Shape *make_square();
EOF
compile square.cc -fPIE <<'EOF'
#include "shape.h"
Shape *make_square() { made()++; return new Polygon<4>; }
EOF
compile main.cc -fPIE <<'EOF'
#include "shape.h"
static struct Bracket { Bracket() { printf("["); } ~Bracket() { printf("]"); } } bracket;
int main() {
    Shape *shape = make_square();
    printf("%d %d %d", shape->sides(), dynamic_cast<Polygon<4> *>(shape) != nullptr, made());
    delete shape;
}
EOF
prints_in_every_kind '[4 1 1]' link_cxx main.o square.o
