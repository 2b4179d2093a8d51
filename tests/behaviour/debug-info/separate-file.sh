# The output has no debug data or symbols, and a debugger finds them by name and checksum, or by build ID.
veld_only
native_only
needs gdb
compile_hello -g
build_id() { readelf -n "$1" | sed -n 's/.*Build ID: //p'; }
finds_source() { has 'main \(\) at hello.c:2' gdb -nx -batch "${@:2}" -ex 'break main' -ex run "$1"; }

link_c exe hello.o -Wl,--separate-debug-file,--build-id,--gdb-index
prints hello ./exe
lacks '\.debug_|\.symtab|gdb_index' readelf -S exe
has '\.text +NOBITS' readelf -S exe.dbg
has gdb_index readelf -S exe.dbg
lacks 'Warning|Error' readelf -a exe exe.dbg
same "$(build_id exe)" "$(build_id exe.dbg)"
# GDB skips the checksum if the build IDs agree, so it is checked here.
objcopy --dump-section .gnu_debuglink=link exe copy
same "$("$PYTHON" -c 'import zlib; print(zlib.crc32(open("exe.dbg", "rb").read()))')" "$(tail -c 4 link | od -An -tu4 | xargs)"
finds_source exe
id=$(build_id exe)
mkdir -p "store/.build-id/${id:0:2}"
mv exe.dbg "store/.build-id/${id:0:2}/${id:2}.debug"
finds_source exe -iex "set debug-file-directory $PWD/store"

# A change to the debug data alone changes the ID.
compile_hello -g -fdebug-prefix-map="$PWD=/elsewhere"
link_c exe hello.o -Wl,--separate-debug-file,--build-id,--gdb-index
[[ $(build_id exe) != "$id" ]] || fail "the build ID does not cover the debug file"

compile_hello -g
link_c static hello.o -static '-Wl,--separate-debug-file=my symbols,--build-id=none,--compress-debug-sections=zstd'
finds_source static
link_c whole hello.o -Wl,--separate-debug-file,--no-separate-debug-file
absent whole.dbg
fails cc hello.o -o same -Wl,--separate-debug-file=same
says 'names the output itself'
fails cc hello.o -o same "-Wl,--separate-debug-file=$PWD/./same"
says 'names the output itself'
fails cc hello.o -o same -Wl,--separate-debug-file=./hello.o
says 'names an input'
ln -s /dev/null sink
succeeds cc hello.o -o sink -Wl,--separate-debug-file
absent sink.dbg
fails cc hello.o -o lost -Wl,--separate-debug-file=no/such/folder
absent lost
