# The commands in the docs work as written. Those that build or install veld are left to scripts/prove-install.
# tags: slow
veld_only
only_on x86_64
if is_sanitized; then does_not_apply "other tests run the same code"; fi
needs clang-22 musl-gcc make x86_64-w64-mingw32-gcc
mkdir bin
ln -s "$(command -v clang-22)" bin/clang
ln -s "$BUILD/veld" bin/veld
ln -s "$BUILD/veld" bin/ld
top=$PWD
export XDG_CACHE_HOME=$top/cache SDK=$ROOT/tests/macho/sdk

enter() {
    mkdir "$top/$1" && cd "$top/$1" || exit
    ln -s "$BUILD" build
    echo 'int puts(const char *), util(void); int main(void) { puts("hello"); }' >main.c
    echo 'int util(void) { return 1; }' >util.c
}

# follow PAGE REGEX: runs each line of the page's shell examples that matches, in order.
follow() {
    local lines line
    lines=$(awk '/^```/ { inside = $0 == "```sh"; next } inside' "$ROOT/$1" | grep -E -e "$2")
    while read -r line; do PATH=$top/bin:$PATH succeeds bash -ec "$line" </dev/null; done <<<"$lines"
}

# makes PROGRAM PAGE REGEX
makes() {
    rm -f "$1"
    follow "${@:2}"
    assert_linker "$1"
    prints hello "./$1"
}

enter readme
echo 'a.out: ; cc main.c' >Makefile
for start in 'build/veld run' gcc clang; do makes a.out README.md "^$start "; done
if command -v rustc >/dev/null; then
    echo 'fn main() { println!("hello"); }' >main.rs
    makes main README.md '^rustc '
fi
cc -c main.c util.c
makes app README.md '^build/veld (link|inspect) '
follow README.md '^build/veld exec '
says hello

makes app docs/subcommands.md '^veld link '
has ' T util' nm -D libutil.so.1
cp libutil.a lib.a
follow docs/subcommands.md '^veld exec '
says hello
mkdir old new && cp a.out old/app && cp app new/app
follow docs/subcommands.md '^veld inspect '
has '"name":"app"' cat app.html

link_c a.out main.o -Wl,--reproduce=bug.tar
follow docs/diagnostics.md '^tar '
same_bytes a.out bug/a.out

compile main.c <<<'int data = 1; void _start(void) {}'
follow docs/linker-scripts.md '^ld '
holds "$(section_field firmware .data address) == 0x20000000"

enter lto
makes a.out docs/lto.md 'gcc -O2'
makes a.out docs/lto.md 'cache-dir'
follow docs/lto.md '^clang.* -c main.c|index-only'
follow docs/lto.md '-x ir'
clang-22 -O2 -c -x ir util.o -fthinlto-index=util.o.thinlto.bc -o util.native.o
makes a.out docs/lto.md 'clang main.native'

# The tests in pe/ and macho/ run such programs.
enter windows
x86_64-w64-mingw32-gcc -c main.c
echo 'a.exe: ; x86_64-w64-mingw32-gcc main.c' >Makefile
for start in x86_64-w64-mingw32-gcc clang 'build/veld link' 'build/veld run'; do
    rm -f a.exe
    follow docs/windows.md "^$start "
    grep -qa veld <(head -c 128 a.exe) || fail "veld did not link with: $start"
done

enter macos
clang-22 --target=arm64-apple-macos13 -c main.c
for start in clang build/ld64.veld; do
    rm -f main
    follow docs/macos.md "^$start "
    has 'format *Mach-O' "$LINKER" inspect main
done
