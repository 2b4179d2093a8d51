# --linker auto: the order of candidates, the probe, and the record of the choice.
veld_only
only_on x86_64
export XDG_CACHE_HOME=$PWD/cache
mkdir bin
gcc=$(type -P gcc)
# tool NAME COMMAND: a program that logs its arguments, and fails for a -fuse-ld that a refuse- file names.
tool() {
    cat >"bin/$1" <<END
#!$BASH
echo "$1 \$*" >>"$PWD/log"
words=()
for word; do
    [[ \$word == -fuse-ld=* && -e "$PWD/refuse\$word" ]] && exit 1
    [[ \$word == -fuse-ld=* ]] || words+=("\$word")
done
exec $2 "\${words[@]}"
END
    chmod +x "bin/$1"
}
link() {
    : >log
    PATH=$PWD/bin "$LINKER" link --linker auto "$@"
}
calls() { wc -l <log; }
compile_hello

fails link hello.o
says 'found no outside linker for x86_64-linux-gnu' 'cc -fuse-ld=mold: not on PATH' 'ld: not on PATH'
tool ld "$LINKER"
link hello.o -o app
prints hello ./app
same 2 "$(calls)"
link hello.o
same 1 "$(calls)"
link hello.o --no-cache
same 2 "$(calls)"

# Each tool that appears is better than the last.
tool ld.lld "$LINKER"
link hello.o --threads 2
has '^ld.lld .* --threads=2$' tail -n 1 log
tool clang "$gcc -B $LINKER_DIR"
link hello.o
has '^clang ' tail -n 1 log
tool cc "$gcc -B $LINKER_DIR"
VELD_THREADS=2 link hello.o
has '^cc .* -fuse-ld=lld -Xlinker --threads=2$' tail -n 1 log
tool ld.mold false
link hello.o --threads 2
has '^cc .* -fuse-ld=mold -Xlinker --thread-count=2$' tail -n 1 log

# A failed link is not tried again. The choice stands until a tool or a path changes.
touch refuse-fuse-ld=mold refuse-fuse-ld=lld
fails link hello.o
says 'cc failed with status 1'
same 1 "$(calls)"
touch -d tomorrow bin/ld.mold
link hello.o
same 4 "$(calls)"
lacks fuse-ld tail -n 1 log
COMPILER_PATH=/elsewhere link hello.o
same 4 "$(calls)"

# This cc succeeds for any target, but its program is glibc's.
if command -v musl-gcc >/dev/null; then
    tool clang false
    link hello.o --target x86_64-linux-musl -o musl
    has '^ld.lld ' tail -n 1 log
    prints hello ./musl
fi

for number in {100..170}; do touch -d "$number days ago" "cache/veld/linkers/0000000000000$number"; done
COMPILER_PATH=/yet/elsewhere link hello.o
same 64 "$(find cache/veld/linkers -type f | wc -l)"
absent cache/veld/linkers/0000000000000170
COMPILER_PATH=/yet/elsewhere link hello.o
same 1 "$(calls)"
same '' "$(find "$TMPDIR" -maxdepth 1 -name 'veld-probe*')"
