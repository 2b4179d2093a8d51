# Each allocation and system call of a PE link and of a Mach-O link fails in turn.
# tags: slow
veld_only
only_on x86_64
needs clang-22 strace
cat >main.cc <<'END'
extern "C" int puts(const char *);
inline int counted() { static int count; return ++count; }
const char *text = "text";
int main() { return puts(text) + counted(); }
extern "C" void __main() {}
END
clang-22 -c -g --target=x86_64-w64-mingw32 main.cc -o coff.o
clang-22 -c -g --target=arm64-apple-macos13 main.cc -o macho.o
printf '%s\n' 'EXPORTS' 'main' 'IMPORTS' 'puts = msvcrt.puts' >main.def

fail_each() {
    rm -rf out && mkdir out
    "$LINKER" "$@" -o out/first
    rm out/first
    "$BUILD/faults/allocations" "$@"
    is_sanitized || "$PYTHON" "$ROOT/tests/faults/system_calls.py" "$LINKER" "$@" -o out/linked
}
export VELD_THREADS=1
fail_each -m i386pep --no-fork coff.o main.def --shared -e main --gc-sections --icf=all --build-id
fail_each -flavor darwin --no-fork -arch arm64 -platform_version macos 13.0 13.0 -syslibroot "$ROOT/tests/macho/sdk" \
    macho.o -lSystem -dead_strip
