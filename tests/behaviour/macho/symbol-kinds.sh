# Common symbols, aliases, imports that are passed on, and the lists that choose local symbols.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

macho_compile main.c -fcommon <<'END'
char grows[1];
int from_archive, stays_common;
int after = 1;
int main(void) {
    memset(grows, 0, 1);
    printf("%d %d %d", from_archive, stays_common, (int)((long)*(char *volatile *)&(char *){grows} & 255));
}
END
macho_compile larger.c -fcommon <<<'_Alignas(256) char grows[1000];'
macho_compile data.c <<<'int from_archive = 42;'
macho_compile code.c <<<'int stays_common(void) { return 1; }'
macho_archive libboth.a data.o code.o
REFERENCES=ld64 links_and_prints '42 0 0' main.o larger.o libboth.a
macho_compile smaller.c <<<'char grows[8] = {1};'
succeeds ld64 main.o larger.o smaller.o
veld_says 'larger.o: the common symbol _grows has 1000 bytes' 'smaller.o has only 8'
silently ld64 main.o smaller.o

# An object may define one name as another, which an archive then gives.
macho_value_printer
macho_compile indirect.s <<<$'.globl _value\n_value = _real'
macho_compile real.c <<<'int real(void) { return 7; }'
macho_archive libreal.a real.o
REFERENCES=ld64 links_and_prints 7 main.o indirect.o libreal.a

# Aliases may name each other in any order, and may be repeated.
if linker_is veld; then
    seq 20000 | awk '{ print "_step" $1, "_step" $1 - 1 } END { print "_real _step" NR }' >chain
    ld64 -o exe main.o real.o -alias _step0 _value -alias_list chain
    macho_prints 7 exe
    ld64 -r -o twice.o real.o -alias _real _value -alias _real _value
    links_and_prints 7 main.o twice.o
    # An alias of a place inside an atom must not cut it in two.
    macho_compile inner.s <<<$'.data\n.globl _pair\n_pair: .long 1\n.alt_entry _second\n.globl _second\n_second: .long 2\n.subsections_via_symbols'
    macho_compile pair.c <<<'extern int pair[]; int value(void) { return pair[1]; }'
    ld64 -r -o aliased.o inner.o -alias _second _other
    REFERENCES=ld64 links_and_prints 2 main.o pair.o aliased.o -dead_strip
fi

# A dylib passes on an import, under its own name or another.
macho_link libreal.dylib -dylib real.o
macho_compile empty.c <<<'int unrelated;'
REFERENCES=ld64 MACHO_IGNORE=symbols macho_link libfront.dylib -dylib empty.o libreal.dylib -alias _real _value
links_and_prints 7 main.o libfront.dylib
macho_compile direct.c <<<'int real(void); int main(void) { printf("%d", real()); }'
REFERENCES='' macho_link libfront.dylib -dylib empty.o libreal.dylib -exported_symbol _real
REFERENCES='' links_and_prints 7 direct.o libfront.dylib

# The entry point may be in a dylib.
macho_dylib libmain.dylib <<<'int main(void) { puts("from a dylib"); }'
links_and_prints 'from a dylib' empty.o libmain.dylib

macho_compile locals.c <<<'__attribute__((used)) static int one, two; int main(void) { printf("%d", one + two); }'
echo _one >list
links_and_prints 0 locals.o -non_global_symbols_strip_list list
same _two "$(llvm-nm-22 -j exe | grep -E '^_(one|two)')"
links_and_prints 0 locals.o -non_global_symbols_no_strip_list list
same _one "$(llvm-nm-22 -j exe | grep -E '^_(one|two)')"

# A hidden weak definition beats one that may be hidden, and a visible one beats both.
weak_value() {
    macho_compile "$1.s" <<<$'.p2align 2\n.globl _value\n'"$3"$'\n_value: mov w0, '"$2"$'\nret\n.subsections_via_symbols'
}
weak_value hideable 1 '.weak_def_can_be_hidden _value'
weak_value hidden 2 $'.private_extern _value\n.weak_definition _value'
weak_value visible 3 '.weak_definition _value'
REFERENCES=ld64
links_and_prints 2 main.o hideable.o hidden.o
links_and_prints 3 main.o hideable.o hidden.o visible.o

# An export list hides a program's header too.
links_and_prints 3 main.o visible.o -no_exported_symbols
lacks __mh_execute_header otool --exports-trie exe

# A string that is merged keeps its name.
for name in one two; do macho_compile $name.s <<<$'.cstring\n'"_$name: .asciz \"text\""; done
links_and_prints 3 main.o visible.o one.o two.o
same "$(macho_address exe _one)" "$(macho_address exe _two)"
