# Bitcode links with native objects and archives, by full and thin LTO.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

# The name with no version comes only with LLVM's headers.
libraries=("$(realpath "$(clang-22 -print-resource-dir)/../..")"/libLTO.so.*)
library=${libraries[0]}
[[ -e $library ]] || missing libLTO.so
export ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0:use_sigaltstack=0
# Each linker lets the optimiser remove different things, so the outputs are only run.
REFERENCES=''

check() {
    macho_compile native.c <<<'int from_bitcode(void); int native(void) { return from_bitcode() + 1; }'
    for kind in full thin; do
        macho_value_printer -flto=$kind
        macho_compile value.c -flto=$kind -g <<'END'
int native(void);
int from_bitcode(void) { return 41; }
int unused(void) { return 1; }
int value(void) { return native(); }
END
        macho_compile extra.c -flto=$kind <<<'int extra; __attribute__((constructor)) static void f(void) { puts("no"); }'
        macho_archive lib$kind.a extra.o value.o
        links_and_prints 42 main.o native.o lib$kind.a -lto_library "$library" -dead_strip -object_path_lto $kind-objects \
            -cache_path_lto $kind-cache
        lacks _unused llvm-nm-22 exe
        [[ -e $kind-objects ]] || fail "the compiled objects were not kept"
        macho_compile catcher.cc -flto=$kind -fno-builtin <<<'int main() { try { printf("%d\n", 1); } catch (int) { return 2; } }'
        links_and_prints 1 catcher.o -lc++ -lto_library "$library"
        has '_main: compact .*personality ___gxx_personality_v0 .*lsda' macho_show exe unwind
    done
    has llvmcache ls thin-cache
    macho_link libvalue.dylib -dylib value.o native.o -lto_library "$library" -exported_symbol _value
    same _value "$(macho_exports libvalue.dylib)"
}
on_each_cpu check

# A library that bitcode asks for may replace its common symbol, and call a function that nothing else does.
for kind in full thin; do
    macho_compile asks.c -flto=$kind -fcommon -Xclang --linker-option=-lasked <<'END'
int tentative, asked(void), not_on_this_system(void) __attribute__((weak_import));
int callback(void) { return 6; }
int main(void) { printf("%d %d %d", tentative, asked(), !not_on_this_system); }
END
    macho_compile asked.c <<<'int tentative = 5, callback(void); int asked(void) { return callback(); }'
    macho_archive libasked.a asked.o
    links_and_prints '5 6 1' asks.o -L. -lto_library "$library"
done

# So may an archive's bitcode, if it has data of that name.
macho_compile commons.c -fcommon <<<'int data, code, common; int main(void) { printf("%d %d %d", data, code, common); }'
macho_compile data.c -flto <<<'int data = 7;'
macho_compile code.c -flto -fcommon <<<'int common, absent(void); int code(void) { return absent(); }'
macho_archive libboth.a data.o code.o
links_and_prints '7 0 0' commons.o libboth.a -lto_library "$library"
