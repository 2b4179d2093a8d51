# The output is the same at any thread count, and through each name of the linker and clang.
# tags: threaded
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

veld_only

check() {
    macho_compile part.cc -g <<'END'
template <int N> __attribute__((noinline)) int step(int x) { static int calls; return ++calls + printf("%d text", x); }
template <int... N> static int all(int x) { try { return (step<N>(x) + ...); } catch (...) { return 0; } }
__attribute__((used)) static int (*local)(int) = all<1, 2, 3, 4, 5, 6, 7, 8>;
__attribute__((used)) static const char *words[] = {"one", "two", "three"};
END
    macho_hello
    for number in $(seq 60); do cp part.o "part$number.o"; done
    for threads in 1 2 7; do
        ld64 -o exe hello.o part[0-9]*.o -lc++ -dead_strip --icf=all --threads=$threads
        mv exe "exe$threads"
    done
    same_bytes exe1 exe2
    same_bytes exe1 exe7
    macho_prints hello exe7
}
on_each_cpu check

macho_hello
ld64 -o exe hello.o
mv exe expected
for name in ld64 ld64.veld; do
    ln -s "$LINKER" $name
    with_defaults ./$name -o exe hello.o
    same_bytes expected exe
done
for version in 0 956; do
    clang-22 --target=arm64-apple-macos13 -isysroot "$SDK" -mlinker-version=$version -O2 -fuse-ld="$PWD/ld64.veld" \
        -o "driven$version" hello.o
    macho_prints hello "driven$version"
done
