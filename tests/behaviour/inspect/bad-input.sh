# veld inspect refuses what it cannot read, by name, and no damage makes it crash.
veld_only
compile_value_printer -g
shared libvalue.so -Wl,-z,pack-relative-relocs,-z,noseparate-code,-z,norelro -nostdlib <<<'static int a; int *p = &a; int value(void) { return *p; }'
ar rcs libmain.a main.o
refuses() {
    fails "$LINKER" inspect "${@:2}"
    says "$1"
}
head -c 300 main.o >cut.o
refuses 'cut.o: truncated or damaged' main.o cut.o
lacks 'sections:' cat messages
refuses 'main.c: is text' main.c
refuses 'cannot open absent: No such file' absent
refuses 'cannot open .: Is a directory' .
: >empty
refuses 'empty: unknown file type' empty
refuses 'no input files' --json
refuses 'unknown option: --symbol' --symbol main.o
refuses 'missing value after --treemap' main.o --treemap
refuses 'takes two files' --diff main.o
refuses 'invalid value for --top' --top many main.o
refuses 'not a link map' --sizes main.o --map main.c
refuses 'cannot create output file no/page.html' --treemap no/page.html main.o

cat >inspect <<END
#!/bin/sh
exec "$LINKER" inspect --all --sizes "\$1" --treemap "\$3" >/dev/null
END
chmod +x inspect
for file in main.o libvalue.so libmain.a; do
    DAMAGE_CASES=${DAMAGE_CASES:-30} "$PYTHON" "$ROOT/tests/behaviour/errors/damage.py" $file ./inspect
done
