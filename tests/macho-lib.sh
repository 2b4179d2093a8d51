# Helpers that the tests in behaviour/macho load after lib.sh. tests/macho holds the loader and the comparer.
#
# A test may set these, for itself or for one command:
#   ARCH          x86_64, arm64 or arm64e
#   MACOS         the oldest macOS to run on: from 13.0 fixups are chained, and at 11.0 they are not
#   REFERENCES    the linkers to compare with: "ld64 lld", one of them, or none
#   MACHO_IGNORE  aspects of describe.py that are not compared, as ASPECT or REFERENCE:ASPECT
#
# `tests/run --linker PATH macho` runs the tests with ld64.lld or Apple's ld64 in veld's place.

ARCH=arm64 MACOS=13.0 REFERENCES='ld64 lld'
SDK=$ROOT/tests/macho/sdk
APPLE_LD64=${APPLE_LD64-$ROOT/build/ld64/bin/x86_64-apple-darwin13.4.0-ld}

[[ ${LINKER##*/} =~ ld64|darwin ]] || veld_only
needs clang-22 ld64.lld-22 llvm-objdump-22

# A sanitized veld writes the same bytes as a plain one, so comparing again would show nothing new.
if is_sanitized; then compares=false; else compares=true; fi

macho_tool() { "$PYTHON" -ES "$ROOT/tests/macho/tool.py" "$@"; }

# on_each_cpu FUNCTION [ARCH[:MACOS]...]: runs it for each, in a folder of its own.
# By default, one CPU has chained fixups and the other has the older kind.
on_each_cpu() {
    local setting settings=("${@:2}")
    (($# > 1)) || settings=(arm64:13.0 x86_64:11.0)
    for setting in "${settings[@]}"; do
        echo "for $setting"
        mkdir "$1-${setting/:/-}"
        (run_with_setting "$1" "$setting")
    done
}

run_with_setting() {
    cd "$1-${2/:/-}" || exit
    ARCH=${2%:*}
    if [[ $2 == *:* ]]; then MACOS=${2#*:}; fi
    "$1"
}

# Both CPUs with both kinds of fixups.
in_every_setting() { on_each_cpu "$1" {arm64,x86_64}:{13.0,11.0} "${@:2}"; }

# --- Building ---

# macho_compile NAME.{c,cc,m,s} [FLAG...] <SOURCE: saves the source and makes NAME.o. system.h is included.
macho_compile() {
    cat >"$1"
    macho_recompile "$1" "${1%.*}.o" "${@:2}"
}

# macho_recompile SOURCE OBJECT [FLAG...]
macho_recompile() {
    local flags=(-O1 -fno-stack-protector -nostdlibinc -include "$SDK/usr/include/system.h")
    [[ $1 != *.s ]] || flags=()
    clang-22 --target="$ARCH-apple-macos$MACOS" "${flags[@]}" -c -o "$2" "$1" "${@:3}"
}

# macho_archive libNAME.a OBJECT...
macho_archive() { llvm-ar-22 --format=darwin rcs "$@"; }

# macho_dylib libNAME.dylib [LINK-ARG...] <C-SOURCE: its install name is its path.
macho_dylib() {
    macho_compile "${1%.dylib}.c"
    macho_link "$1" -dylib "${1%.dylib}.o" "${@:2}"
}

# The linker under test, with no arguments added.
bare_ld64() { if linker_is veld; then "$LINKER" -flavor darwin "$@"; else "$LINKER" "$@"; fi; }

# with_defaults COMMAND ARG...: adds the architecture, the platform and, except under -r, libSystem.
with_defaults() {
    local system=(-lSystem)
    [[ " $* " != *' -r '* ]] || system=()
    "$1" -arch "$ARCH" -platform_version macos "$MACOS" "$MACOS" -syslibroot "$SDK" "${@:2}" "${system[@]}"
}

# The linker under test. Nothing is checked, so this suits links that should fail.
ld64() { with_defaults bare_ld64 "$@"; }

# macho_link OUTPUT ARG...: links with the references, as OUTPUT.ld64 and OUTPUT.lld, and then with the linker
# under test. Its output must be valid, be rightly signed and agree with theirs.
macho_link() {
    local reference word words
    local -A linkers=([ld64]=$APPLE_LD64 [lld]=ld64.lld-22)
    rm -f "$1".{ld64,lld}
    for reference in $REFERENCES; do
        $compares || break
        [[ $reference == ld64 && ! -x $APPLE_LD64 || $reference == lld && $ARCH == arm64e ]] && continue
        words=()
        for word in "${@:2}"; do
            # ld64 does that unasked, and has no such option.
            [[ $reference:$word == ld64:-objc_category_merging ]] || words+=("$word")
        done
        with_defaults "${linkers[$reference]}" -o "$1.$reference" -final_output "$1" "${words[@]}" ||
            fail "$reference could not link: $*"
    done
    ld64 -o "$@" || fail "the link failed: -o $*"
    macho_tool check "$1" || fail "wrong output from: -o $*"
}

# --- Checking ---

# macho_run PROGRAM [ARG...]: runs the references' programs with their libraries, then ours. All must do the same.
macho_run() { macho_tool run "$ARCH" "$@"; }

# macho_prints EXPECTED PROGRAM [ARG...]
macho_prints() {
    local output
    output=$(macho_run "${@:2}") || fail "${*:2} ended with status $? after printing '$output'"
    [[ $output == "$1" ]] || fail "${*:2} printed '$output' instead of '$1'"
}

# links_and_prints EXPECTED ARG...: links and runs `exe`.
links_and_prints() {
    macho_link exe "${@:2}"
    macho_prints "$1" exe
}

# macho_show FILE [ASPECT...]: what the comparer sees, such as "binds: _pointer = _puts from /usr/lib/...".
macho_show() { macho_tool show "$ARCH" "$@"; }

otool() { llvm-objdump-22 --macho "$@"; }

# The sorted names in a file's export trie.
macho_exports() { macho_show "$1" exports | awk '$2 != "__mh_execute_header" { print $2 }' | sort | xargs; }

# macho_address FILE SYMBOL: as 0xHEX.
macho_address() { llvm-nm-22 "$1" | awk -v name="$2" '$3 == name && !found++ { print "0x" $1 } END { exit !found }'; }

# refuses TEXT ARG...: the link fails, writes nothing, and names the text.
refuses() {
    fails ld64 -o refused "${@:2}"
    absent refused
    veld_says "$1"
}

# --- Common inputs ---

# shellcheck disable=SC2120 # Its arguments are optional compiler flags.
macho_hello() { macho_compile hello.c "$@" <<<'int main(void) { puts("hello"); }'; }

# Makes main.o, a program that prints the result of `int value(void)`.
# shellcheck disable=SC2120 # Its arguments are optional compiler flags.
macho_value_printer() { macho_compile main.c "$@" <<<'int value(void); int main(void) { printf("%d\n", value()); }'; }
