veld_only
compile value.cc -fPIC -ffunction-sections <<'EOF'
inline int &counter() { static int count; return count; }
extern "C" {
__attribute__((section("items"))) int item;
extern int __start_items[], hook __attribute__((weak));
int value() { return counter() + *__start_items + !&hook; }
void spare() {}
}
EOF
library() { link_cxx lib.so -shared value.o "$@"; }

library -Wl,--no-gnu-unique
lacks UNIQUE readelf --dyn-syms lib.so
library -Wl,--no-gnu-unique,--gnu-unique
has UNIQUE readelf --dyn-syms lib.so

has 'PROTECTED .* __start_items' readelf --dyn-syms lib.so
library -Wl,-z,start-stop-visibility=default
has 'DEFAULT .* __start_items' readelf --dyn-syms lib.so
library -Wl,-z,start-stop-visibility=hidden
lacks __start_items readelf --dyn-syms lib.so

has ' w hook' nm -D lib.so
library -Wl,-z,nodynamic-undefined-weak
lacks hook nm -D lib.so

compile_value_printer
link_cxx exe main.o value.o -Wl,--gc-sections
lacks spare nm exe
link_cxx exe main.o value.o -Wl,--gc-sections,--gc-keep-exported
has spare nm exe
