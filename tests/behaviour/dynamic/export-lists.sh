not_with lld "lacks the ready-made lists"
compile main.cc -fPIE <<'EOF'
struct Shape { virtual void draw(); };
void Shape::draw() {}
void operator delete(void *, Shape *) noexcept {}
extern "C" { int datum = 1; void listed() {} void unlisted() {} }
int main() {}
EOF
exports() {
    link_cxx exe main.o "$@"
    exported_symbols exe
}
same '' "$(exports)"
echo '{ listed; };' >list
same listed "$(exports -Wl,--export-dynamic-symbol-list=list)"
same _ZdlPvP5Shape "$(exports -Wl,--dynamic-list-cpp-new)"
same '_ZTI5Shape _ZTS5Shape' "$(exports -Wl,--dynamic-list-cpp-typeinfo)"
same '_ZTI5Shape _ZTS5Shape _ZTV5Shape datum' "$(exports -Wl,--dynamic-list-data)"
