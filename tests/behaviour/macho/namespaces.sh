# Flat namespaces, -undefined and -U leave symbols for dyld to find in any image.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

check() {
    macho_compile callback.c <<<'int callback(void); int value(void) { return callback() + 1; }'
    macho_compile main.c <<'END'
int value(void);
int callback(void) { return 41; }
int main(void) { printf("%d", value()); }
END
    refuses _callback -dylib callback.o
    for flags in '-undefined dynamic_lookup' '-U _callback' '-flat_namespace -undefined suppress'; do
        # shellcheck disable=SC2086 # Several words.
        macho_link libvalue.dylib -dylib callback.o $flags
        has '_callback from flat lookup' macho_show libvalue.dylib binds
    done
    links_and_prints 42 main.o libvalue.dylib

    # In a flat namespace, the program's definition replaces the library's own.
    macho_compile own.c <<<'int callback(void) { return 1; }'
    macho_link libvalue.dylib -dylib callback.o own.o -flat_namespace
    REFERENCES=ld64 links_and_prints 42 main.o libvalue.dylib
    macho_link libvalue.dylib -dylib callback.o own.o -twolevel_namespace
    macho_prints 2 exe
}
on_each_cpu check

cd check-x86_64-11.0 || exit
ARCH=x86_64 MACOS=11.0
succeeds ld64 -o libvalue.dylib -dylib callback.o -flat_namespace -undefined warning
says _callback

veld_only
ld64 -o libvalue.dylib -dylib callback.o own.o
REFERENCES='' macho_link exe main.o libvalue.dylib -force_flat_namespace
has FORCE_FLAT otool --private-header exe
