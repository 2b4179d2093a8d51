# veld inspect reads the state of an incremental link, and learns from it where each input's bytes are.
veld_only
only_on x86_64
compile_value_printer
build() {
    archive libtables.a <<<"const char table[$1] = {1}; int value(void) { return *(const volatile char *)table; }"
    "$LINKER" link --incremental main.o libtables.a -o app
}
build 5000
succeeds "$LINKER" inspect --all app.veld
says 'format             state' 'architecture       x86_64' "output size        $(stat -c %s app)" '  libc.so.6' capacity
has "^ +$(stat -c %s libtables.o) +[0-9a-f]{32} +libtables\\.a\\(libtables\\.o\\)\$" cat messages
has '^ +\.rodata +[0-9]+ +50[0-9]{2} +libtables\.a\(libtables\.o\)$' cat messages
"$LINKER" inspect --json app.veld | "$PYTHON" -c '
import json, sys
state = json.load(sys.stdin)["files"][0]
assert "main.o" in [row["name"] for row in state["inputs"]]
assert all(row["capacity"] >= row["size"] for row in state["sections"])'

build 5100
has '^ +5[12][0-9]{2} +5[12][0-9]{2} +libtables\.a\(libtables\.o\)$' "$LINKER" inspect --sizes app
fails "$LINKER" inspect --sizes app.veld
says 'app.veld is the state of a link'
head -c 5000 app.veld >cut.veld
fails "$LINKER" inspect cut.veld
says 'cut.veld: the state is damaged'

cat >inspect <<END
#!/bin/sh
"$LINKER" inspect --all "\$1" >/dev/null && touch "\$3"
END
chmod +x inspect
DAMAGE_CASES=${DAMAGE_CASES:-60} "$PYTHON" "$ROOT/tests/behaviour/errors/damage.py" app.veld ./inspect

# State that a later, plain link has left behind is not believed.
"$LINKER" link main.o libtables.a -o app
lacks 'libtables' "$LINKER" inspect --sizes app
