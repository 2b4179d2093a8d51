# Weak, re-exported, upward, needed and unused dylibs get the right load commands and binds.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

check() {
    macho_dylib libpart.dylib <<<'int part(void) { return 3; }'
    macho_dylib libwhole.dylib -L. -reexport-lpart <<<'int whole(void) { return 4; }'
    macho_dylib liboptional.dylib <<<'int optional(void) { return 5; }'
    macho_dylib libunused.dylib <<<'int unused;'
    macho_compile main.c <<'END'
int part(void), whole(void), optional(void), not_on_this_system(void) __attribute__((weak_import));
int (*volatile pointer)(void) = optional;
int main(void) { printf("%d %d %d %d", part(), whole(), pointer ? pointer() : 0, !not_on_this_system); }
END
    links_and_prints '3 4 5 1' main.o -L. -lwhole -weak-loptional -lunused -dead_strip_dylibs
    has '_part from libwhole' macho_show exe binds
    lacks 'libunused|libpart' otool --dylibs-used exe
    macho_link needing main.o libwhole.dylib -weak_library liboptional.dylib -needed_library libunused.dylib \
        -dead_strip_dylibs
    has 'libunused' otool --dylibs-used needing
    rm liboptional.dylib*
    macho_prints '3 4 0 1' exe
}
on_each_cpu check

cd check-arm64-13.0 || exit
REFERENCES=ld64 macho_dylib libbelow.dylib -upward_library libpart.dylib <<<'int part(void); int below(void) { return part(); }'
has 'upward libpart' macho_show libbelow.dylib libraries
# A weak library cannot be one, and a program has none.
REFERENCES=ld64 macho_link libbelow.dylib -dylib libbelow.o -upward_library libpart.dylib -weak_library libpart.dylib
has 'upward libpart' macho_show libbelow.dylib libraries
REFERENCES=ld64 macho_link exe libbelow.o -e _below -upward_library libpart.dylib
has 'load libpart' macho_show exe libraries

# A library of which only weak imports are used is itself weak.
macho_compile weakly.c <<<'int part(void) __attribute__((weak_import)); int main(void) { printf("%d", part ? part() : 0); }'
links_and_prints 3 weakly.o libpart.dylib
has 'weak libpart' macho_show exe libraries

# What a library re-exports is found as dyld would find it.
mkdir -p top/inner
macho_value_printer
macho_compile value.c <<<'int value(void) { return 6; }'
for name in @rpath @loader_path/inner; do
    ld64 -dylib value.o -o top/inner/libvalue.dylib -install_name $name/libvalue.dylib
    ld64 -dylib -o top/libtop.dylib -reexport_library top/inner/libvalue.dylib -rpath @loader_path/inner
    links_and_prints 6 main.o top/libtop.dylib
done

# A library from before export tries has only its symbol table.
"$PYTHON" - <<'END'
image = open("libpart.dylib", "rb").read()
command = bytes.fromhex("33000080 10000000")  # LC_DYLD_EXPORTS_TRIE
assert image.count(command) == 1
open("libold.dylib", "wb").write(image.replace(command, b"\x7f" + command[1:3] + b"\0" + command[4:]))
END
REFERENCES='' links_and_prints 3 weakly.o libold.dylib
