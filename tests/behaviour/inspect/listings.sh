# What veld inspect lists agrees with readelf, as text and as JSON.
veld_only
shared libdep.so -Wl,-z,pack-relative-relocs <<<'static int a; int *table[] = {&a, &a, 0, &a}; int value(void) { return 3; }'
compile_value_printer -g
compile names.cc <<<'namespace space { __attribute__((weak)) int function(int x) { return x; } __thread int local; }'
link_c app main.o names.o -L. -ldep -Wl,-rpath,/some/where
"$PYTHON" "$ROOT/tests/behaviour/inspect/compare_with_readelf.py" "$LINKER" main.o names.o libdep.so app

succeeds "$LINKER" inspect app libdep.so
says 'kind               executable' 'kind               shared library' 'run path           /some/where' \
    'soname             libdep.so' '  libdep.so' 'interpreter        /lib' 'LOAD' '.dynsym'
lacks '^symbols:' cat messages
home=text
if on_target ppc64; then home=opd; fi
has "function +global,weak +\\.$home +- +space::function\\(int\\)\$" "$LINKER" inspect --symbols names.o
has 'thread-local +global +\.tbss .* _ZN5space5localE$' "$LINKER" inspect --symbols --no-demangle names.o
if has_glibc; then has 'global,undefined,dynamic +- +GLIBC_[0-9.]+ +printf$' "$LINKER" inspect --symbols app; fi

echo notes >notes.txt
ar rcs libboth.a main.o notes.txt names.o
ar rcsT libthin.a main.o
succeeds "$LINKER" inspect --headers --relocations libboth.a libthin.a
says 'libboth.a(main.o):' 'libboth.a(notes.txt):' 'format             text' 'libthin.a(main.o):' ' printf'
"$LINKER" inspect --json --all libboth.a | "$PYTHON" -c '
import json, sys
members = json.load(sys.stdin)["files"][0]["members"]
assert [(m["name"], bool(m["symbols"])) for m in members] == [("main.o", True), ("notes.txt", False), ("names.o", True)]'

# A name is only ever text.
objcopy --redefine-sym main=$'ma"i\\n\n\033[31m\xff' main.o odd.o
has 'ma"i\\n\\x0a\\x1b\[31m' "$LINKER" inspect --symbols odd.o
"$LINKER" inspect --json --symbols odd.o | "$PYTHON" -c '
import json, sys
assert "ma\"i\\n\n\033[31m\ufffd" in [s["name"] for s in json.load(sys.stdin)["files"][0]["symbols"]]'
has 'veld inspect --diff' "$LINKER" inspect --help
