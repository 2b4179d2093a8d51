# `veld run` makes compilers link with veld, whichever linker the build asks for.
veld_only
only_on x86_64
needs clang-22 rustc
export XDG_CACHE_HOME=$PWD/cache
cp "$LINKER" veld
compile_hello

links_hello() {
    rm -f hello
    silently ./veld run "$@" -o hello
    assert_linker hello
    prints hello ./hello
}
for choice in -pie -fuse-ld=gold -fuse-ld=lld; do links_hello gcc hello.o "$choice"; done
for choice in -pie -fuse-ld=lld -fuse-ld=/usr/bin/ld.bfd --ld-path=/usr/bin/ld.bfd; do
    links_hello clang-22 hello.o "$choice"
done
silently ./veld run clang-22 -Werror -c hello.c -o other.o
echo 'fn main() { println!("hello"); }' >hello.rs
links_hello rustc hello.rs
has 'veld' ./veld run -- sh -c 'ld --version'

status_of() { "$@" 2>messages || echo $?; }
same 7 "$(status_of ./veld run sh -c 'exit 7')"
same 127 "$(status_of ./veld run no-such-command)"
says 'cannot run no-such-command'
same 125 "$(status_of ./veld run)"
says 'usage: veld run'

# A folder that others can write to is passed over.
chmod 777 cache/veld-run-*
mkdir temporary
has "^$PWD/temporary/" env TMPDIR="$PWD/temporary" ./veld run sh -c 'command -v ld'

# For a linker, `run` is a file.
fails "$LINKER_DIR/ld" run true
says 'cannot open run'
