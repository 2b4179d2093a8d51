needs eu-strip
compile value.cc -g -fPIC <<'EOF'
thread_local int per_thread = 40;
extern "C" int value() { try { throw 2; } catch (int thrown) { return per_thread + thrown; } }
EOF
compile_value_printer -g
link_cxx libvalue.so -shared value.o
link_c dynamic main.o libvalue.so
link_cxx fixed -no-pie main.o value.o
link_cxx static -static main.o value.o
mkdir original
mv libvalue.so dynamic fixed static original

with_strip() { strip "$1"; }
with_eu_strip() { eu-strip -f "$1.debug" "$1"; }
with_objcopy() { objcopy --only-keep-debug "$1" "$1.debug" && objcopy --strip-debug "--add-gnu-debuglink=$1.debug" "$1"; }
for tool in with_strip with_eu_strip with_objcopy; do
    cp original/* .
    for file in libvalue.so dynamic fixed static; do
        silently "$tool" "$file"
        lacks debug_info readelf -S "$file"
    done
    for program in dynamic fixed static; do prints 42 "./$program"; done
done
has main.c:2 addr2line -e dynamic "$(address_of dynamic main)"
