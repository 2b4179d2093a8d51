# Dylibs and bundles: install names, versions, run paths, two-level names, -init and -bundle_loader.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

check() {
    mkdir lib
    macho_dylib lib/libinner.dylib -install_name @loader_path/libinner.dylib <<<'int name(void) { return 1; }'
    macho_dylib lib/libouter.dylib -install_name @rpath/libouter.dylib -current_version 3.2.1 \
        -compatibility_version 3 -Llib -linner <<'END'
int name(void);
volatile int counter = 10;
int inner_name(void) { return name() + counter; }
__attribute__((constructor)) static void start(void) { counter += 10; }
END
    macho_dylib libother.dylib -install_name @executable_path/libother.dylib <<<'int name(void) { return 2; }'
    macho_compile main.c <<'END'
int name(void), inner_name(void), from_program = 5;
extern int counter;
int main(void) {
    int (*plugin)(void) = dlsym(dlopen("plugin.bundle", 2), "plugin");
    counter++;
    printf("%d %d %d", name(), inner_name(), plugin());
}
END
    macho_link exe main.o -Llib -louter -L. -lother -rpath /nowhere -rpath @executable_path/lib
    macho_compile plugin.c <<<'extern int from_program; int plugin(void) { return from_program; }'
    macho_link plugin.bundle -bundle -bundle_loader exe plugin.o
    macho_prints '2 22 5' exe
    has '@rpath/libouter.dylib 3.2.1 3.0.0' macho_show exe libraries
    has '_from_program from main program' macho_show plugin.bundle binds
}
on_each_cpu check

# ld64.lld ignores -init.
REFERENCES=ld64
macho_dylib libearly.dylib -init _early <<'END'
static volatile int number;
__attribute__((constructor)) static void later(void) { number = 10 * number + 2; }
void early(void) { number = 1; }
int value(void) { return number; }
END
macho_value_printer
links_and_prints 12 main.o libearly.dylib
macho_link libearly.dylib -dylib libearly.o -init _early -no_fixup_chains
has LC_ROUTINES_64 otool --private-headers libearly.dylib
refuses -init main.o libearly.dylib -init _main
