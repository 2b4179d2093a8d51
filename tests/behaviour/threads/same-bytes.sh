# The output depends on the inputs and options alone.
# tags: threaded slow
unset VELD_THREADS
not_with bfd "has no threads"
compile value.cc -g -fPIC -O1 -ffunction-sections <<'EOF'
thread_local int per_thread = 40;
template <class T> [[gnu::noinline]] void raise(T thrown) { throw thrown; }
extern "C" int value() { try { raise(2); } catch (int thrown) { return per_thread + thrown; } return 0; }
EOF
compile_value_printer -g
mkdir elsewhere
check() {
    local arguments=("$PWD/main.o" "$PWD/value.o" "-Wl,--build-id=sha1" "$@")
    link_cxx expected "${arguments[@]}" -Wl,--threads=1
    link_cxx two "${arguments[@]}" -Wl,--threads=2
    (cd elsewhere && link_cxx 'another name' "${arguments[@]}" -Wl,--threads=16)
    same_bytes expected two
    same_bytes expected 'elsewhere/another name'
}
check -static -Wl,--gc-sections
prints 42 ./two
check -pie -static-libstdc++ -rdynamic
prints 42 ./two
check -shared -Wl,-soname,libvalue.so,--whole-archive "$(cxx -print-file-name=libsupc++.a)" -Wl,--no-whole-archive
