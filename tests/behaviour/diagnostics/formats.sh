# Colours, limits, what becomes of warnings, and the forms for editors.
veld_only
not_on ppc64 "reports name a function's descriptor, not its code"
odd=$'odd "\\ \e[2J \xff \xc3\xa9 \xf0\x9f\x94\x97.o'
compile main.c -g <<'END'
void one(void), two(void), thre(void);
void three(void) {}
void _start(void)
{
    one(), one(), one(), one(), one();
    two();
    thre();
}
END
cp main.o "$odd"

fails ld main.o --color-diagnostics
says $'veld: \e[0;31merror: \e[0mundefined symbol: one' 'referenced 2 more times'
fails ld "$odd"
says '\x1b[2J'
lacks $'\e' cat messages

fails ld main.o --error-limit=2
says 'symbol: two' 'too many errors emitted' '1 more not shown'
lacks thre cat messages

succeeds ld main.o --warn-unresolved-symbols --color-diagnostics=always
says $'\e[0;35mwarning: ' 'referenced by main.c:6 '
fails ld main.o --warn-unresolved-symbols --fatal-warnings -o fatal
absent fatal
silently ld main.o --warn-unresolved-symbols --fatal-warnings -w

fails ld main.o --vs-diagnostics
says "$PWD/main.c(6): error: undefined symbol: two"

fails ld "$odd" --diagnostics-format=json --color-diagnostics -z nonsense
mv messages undefined.json
printf 'SECTIONS {\n  ??? }\n' >bad.ld
fails ld main.o -T bad.ld --diagnostics-format=json
"$PYTHON" - <<'END'
import json, os
warning, one, two, three = map(json.loads, open("undefined.json"))
assert warning["severity"] == "warning" and "nonsense" in warning["message"], warning
assert (two["severity"], two["code"], two["subject"]) == ("error", "undefined-symbol", "two"), two
assert os.path.samefile(two["file"], "main.c") and (two["line"], two["column"]) == (6, 5), two
(reference,) = two["details"]
assert reference["object"] == 'odd "\\ \x1b[2J \ufffd \xe9 \U0001f517.o', reference
assert (reference["kind"], reference["section"], reference["symbol"]) == ("reference", ".text", "_start")
assert [detail["kind"] for detail in three["details"]] == ["reference", "hint", "definition"], three
assert three["details"][2]["line"] == 2, three
script = json.load(open("messages"))
assert (script["code"], script["file"], script["line"]) == ("script", "bad.ld", 2), script
END
