# Helpers that the tests in behaviour/lto load after lib.sh.
# The plugins do not free what they allocate, and LLVM gives its thread a signal stack that ASan would unmap.
export ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0:use_sigaltstack=0

# use_compiler {gcc|clang|thin}: chooses what `driver` and `ir` run.
use_compiler() {
    compiler=$1
    not_on loongarch64 "its compiler's plugin needs a newer C library than Debian 12's"
    if [[ $1 != gcc ]]; then
        only_on x86_64
        needs clang-22 llvm-ar-22
        [[ -e $(clang-22 -print-resource-dir)/../../LLVMgold.so ]] || missing LLVMgold.so
    fi
}

# Runs a function for each compiler, in a folder of its own. clang is tried on one target.
with_each_compiler() {
    local name
    for name in gcc clang thin; do
        [[ $name == gcc ]] || on_target x86_64 || continue
        use_compiler "$name"
        echo "with $name"
        mkdir "$name"
        (cd "$name" || exit; "$1")
    done
}

driver() {
    case $compiler in
    gcc) cc -O2 -flto "$@" ;;
    clang) clang-22 -B "$LINKER_DIR" -O2 -flto "$@" ;;
    thin) clang-22 -B "$LINKER_DIR" -O2 -flto=thin "$@" ;;
    esac
}

# ir NAME.c [FLAG...] <SOURCE: makes NAME.o, which holds IR.
ir() {
    cat >"$1"
    driver -c -fPIC -o "${1%.*}.o" "$@"
}

ir_archive() {
    rm -f "$2"
    if [[ $compiler == gcc ]]; then "${TARGET_TOOL_PREFIX}gcc-ar" "$@"; else llvm-ar-22 "$@"; fi
}

link_ir() { link_with driver "$@"; }

# shellcheck disable=SC2120 # Its arguments are optional compiler flags.
ir_value_printer() {
    ir main.c "$@" <<'END'
int printf(const char *, ...), value(void);
int main(void) { printf("%d\n", value()); }
END
}
