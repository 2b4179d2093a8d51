only_on x86_64
needs clang-22
clang() { clang-22 "--ld-path=$LINKER_DIR/ld" "$@"; }
link_clang() { link_with clang "$@"; }
cat >main.cc <<'EOF'
extern "C" int printf(const char *, ...);
thread_local int per_thread = 40;
template <class T> [[gnu::noinline]] void raise(T value) { throw value; }
int main() { try { raise(2); } catch (int thrown) { printf("%d\n", per_thread + thrown); } }
EOF
clang-22 -c -g -O1 -fPIC -ffunction-sections main.cc
prints_in_every_kind 42 link_clang main.o --driver-mode=g++ -Wl,--gc-sections
