# COMDAT groups survive, once each, and still compete with copies outside the object. Exceptions unwind.
cat >shared.h <<'END'
inline int &counter() { static int count; return count; }
template <class T> struct Box { T value; Box(T v) : value(v) { counter()++; } virtual ~Box() {} };
template <class T> void raise(T v) { throw Box<T>(v); }
END
for name in a b c; do
    compile "$name.cc" -g -fPIE <<END
#include "shared.h"
int $name() { try { raise(1); } catch (Box<int> &box) { return box.value; } return 0; }
END
done
compile main.cc -fPIE <<'END'
#include "shared.h"
extern "C" int printf(const char *, ...);
int a(), b(), c();
int main() { int sum = a() + b() + c(); printf("%d %d\n", sum, counter()); }
END
signatures() { readelf -g "$1" | sed -n 's/^COMDAT.*\[\(.*\)\] contains.*/\1/p' | sort; }

link_direct joined.o -r a.o b.o
same "$(signatures a.o)" "$(signatures joined.o)"
has '\] +\.rela?\.text\._Z5raise' readelf -g joined.o
lacks 'Warning|Error' readelf -a joined.o
link_cxx first joined.o c.o main.o
prints '3 3' ./first
link_cxx last main.o c.o joined.o
prints '3 3' ./last
cxx -fuse-ld=bfd -o by-gnu-ld c.o joined.o main.o
prints '3 3' ./by-gnu-ld

# A wildcard does not take them out of their groups.
echo 'SECTIONS { .text : { *(.text .text.*) } }' >text.ld
link_direct scripted.o -r -T text.ld a.o b.o
same "$(signatures a.o)" "$(signatures scripted.o)"

link_direct forced.o -r --force-group-allocation a.o b.o
has 'no section groups' readelf -g forced.o

echo 'FORCE_GROUP_ALLOCATION' >>text.ld
link_direct flat.o -r -T text.ld a.o b.o c.o main.o
has 'no section groups' readelf -g flat.o
lacks ' \.text\._Z' readelf -S flat.o
# i386's start-up files have groups in common with any object.
link_cxx flat flat.o -Wl,--allow-multiple-definition
prints '3 3' ./flat
