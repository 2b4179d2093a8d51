compile parts.cc -fPIC <<'EOF'
namespace api { int first() { return 1; } int second(char) { return 2; } }
namespace detail { int helper() { return 3; } }
int overloaded(int) { return 4; }
int overloaded(long) { return 5; }
int star(char *) { return 6; }
int star(char **) { return 7; }
extern "C" int plain() { return 8; }
EOF
cat >versions.map <<'EOF'
V1 {
  global:
    extern "C++" { api::*; "overloaded(int)"; "star(char*)" };
    extern "C" { plain; };
  local: *;
};
EOF
link_c libparts.so -shared parts.o -Wl,--version-script=versions.map
same '_Z10overloadedi@@V1 _Z4starPc@@V1 _ZN3api5firstEv@@V1 _ZN3api6secondEc@@V1 plain@@V1' "$(exported_symbols libparts.so)"
