# Resources from several objects become one tree.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
resource() { "$TRIPLE-windres" --preprocessor=cat "$@"; }
cat >first.rc <<'END'
LANGUAGE 9, 1
20 RCDATA { "twenty\0" }
ZEBRA RCDATA { "zebra\0" }
STRINGTABLE { 1 "one" }
END
cat >second.rc <<'END'
LANGUAGE 7, 1
20 RCDATA { "zwanzig\0" }
LANGUAGE 9, 1
3 RCDATA { "three\0" }
APPLE RCDATA { "apple\0" }
1 OWN { "own\0" }
STRINGTABLE { 2 "two" }
END
for name in first second; do resource $name.rc $name.o; done
compile main.c <<'END'
static const char *find(const char *type, const char *name, int language) {
    void *found = FindResourceExA(0, type, name, language);
    return found ? LoadResource(0, found) : "none";
}
int main(void) {
    char one[8] = "", two[8] = "", *data = (char *)10;
    LoadStringA(0, 1, one, 8), LoadStringA(0, 2, two, 8);
    printf("%s %s %s %s %s %s %s %s\n", find(data, "#20", 0x409), find(data, "#20", 0x407), find(data, "#3", 0x409),
           find(data, "zebra", 0x409), find(data, "apple", 0x409), find("own", "#1", 0x409), one, two);
}
END
expected='twenty zwanzig three zebra apple own one two'
links_and_prints "$expected" main.o first.o second.o -Wl,--gc-sections

veld_only
resource second.rc second.res
llvm-cvtres-22 "/machine:$(if on_target i386; then echo x86; else echo x64; fi)" /out:split.o second.res
links_and_prints "$expected" main.o split.o first.o
links_and_prints "$expected" main.o first.o second.res
echo $'LANGUAGE 9, 1\n20 RCDATA { "other" }' >clash.rc
resource clash.rc clash.o
refuses clash.o cc main.o first.o clash.o
says first.o

printf 'LANGUAGE 0, 0\n1 24 { "default manifest" }\n' >default.rc
printf 'LANGUAGE 9, 1\n1 24 { "own manifest" }\n' >own.rc
for name in default own; do resource $name.rc $name.o; done
link_c a.exe main.o own.o default.o
same 'own manifest' "$(grep -aoE '(own|default) manifest' a.exe)"
