# LLVM's tools read and rewrite the output, and what they write still runs.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

check() {
    macho_dylib libvalue.dylib <<<'static _Thread_local int number = 41; int value(void) { return ++number; }'
    macho_value_printer -g
    links_and_prints 42 main.o libvalue.dylib -headerpad_max_install_names
    succeeds otool --private-headers --disassemble --chained-fixups --dyld-info --exports-trie --unwind-info --bind \
        --rebase --lazy-bind --weak-bind --indirect-symbols --function-starts --data-in-code exe
    says 'symbol stub for: _value'
    if grep -iE 'warning|error|past end|bad |malformed' messages; then fail "llvm-objdump objects"; fi

    long=$(printf 'folder/%.0s' {1..100})
    mkdir -p "$long"
    silently llvm-strip-22 -x libvalue.dylib -o "${long}libvalue.dylib"
    silently llvm-strip-22 exe -o stripped
    silently llvm-install-name-tool-22 -change libvalue.dylib @rpath/libvalue.dylib -add_rpath "$long" stripped
    rm libvalue.dylib
    macho_prints 42 stripped

    macho_hello
    macho_link padded hello.o -headerpad 0x5000
    holds "$(macho_address padded _main) - 0x100000000 > 0x5000"
}
on_each_cpu check
