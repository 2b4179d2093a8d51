# Undefined symbols that come from how the two sides were compiled, or from a rule of the C++ ABI.
veld_only
echo 'struct Shape { virtual int sides(); };' >shape.h
compile user.cc -fPIC <<'END'
#include "shape.h"
struct Square : Shape {};
Shape *make() { static Square square; return &square; }
Shape plain;
END
fails ld -shared -z defs user.o
says 'undefined symbol: vtable for Shape' 'the key function of Shape'
compile shape.cc -fno-rtti <<<$'#include "shape.h"\nint Shape::sides() { return 0; }'
fails ld -e 0 user.o shape.o
says 'undefined symbol: typeinfo for Shape' 'Shape was compiled with -fno-rtti'

# uses NAME, defines NAME: by symbol, so as not to depend on the libraries that are installed.
uses() { compile uses.c <<<"void f(void) __asm__(\"$1\"); void _start(void) { f(); }"; }
defines() { compile defines.c <<<"void f(void) __asm__(\"$1\"); void f(void) {}"; }

uses _Z5greetNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE
defines _Z5greetSs
fails ld uses.o defines.o
says 'did you mean greet(std::string)?' _GLIBCXX_USE_CXX11_ABI
defines _Z5greetNSt3__112basic_stringIcNS_11char_traitsIcEENS_9allocatorIcEEEE
fails ld uses.o defines.o
says 'libc++ and the other for libstdc++'

uses _ZN6shapes4area17h0123456789abcdefE
defines _ZN6shapes4area17hfedcba9876543210E
fails ld uses.o defines.o
says 'undefined symbol: shapes::area' 'another hash, as _ZN6shapes4area17hfedcba9876543210E'

fails cc defines.o
says 'a program needs a main function'
