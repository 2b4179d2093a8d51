# Helpers that tests/run loads before each test script. Any command that fails, fails the test.
#
# The environment holds:
#   LINKER, LINKER_DIR  the linker under test, and a folder where it is named `ld`
#   LINKER_KIND         veld, bfd, lld or other
#   TARGET              the architecture's name in tests/run; TARGET_EMULATION is its `-m` value
#   ROOT, BUILD, PYTHON the source tree, the build folder and a Python interpreter
#
# A line `# tags: WORD...` marks a test: `threaded` runs it under ThreadSanitizer, `slow` starts it early,
# and `freestanding` says that it needs no cross compiler or C library.

# shellcheck disable=SC2153 # The TARGET_ variables come from tests/run.
set -Eeuo pipefail
shopt -s inherit_errexit
trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: status $? from: ${BASH_COMMAND%%$'"'\n'"'*}" >&2' ERR

read -ra target_flags <<<"$TARGET_FLAGS"
read -ra target_emulator <<<"$TARGET_EMULATOR"

# Ends the test, naming the line of the test script that was running.
fail() {
    local frame=0
    while [[ ${BASH_SOURCE[frame]} == "${BASH_SOURCE[0]}" ]]; do frame=$((frame + 1)); done
    echo "${BASH_SOURCE[frame]##*/}:${BASH_LINENO[frame - 1]}: $*" >&2
    exit 1
}

# --- When a test runs ---

# A skip for a user and a failure in CI.
missing() {
    echo "needs $*"
    exit 77
}

needs() {
    local tool
    for tool; do command -v "$tool" >/dev/null || missing "$tool"; done
}

does_not_apply() {
    echo "$*"
    exit 78
}

on_target() { [[ " $* " == *" $TARGET "* ]]; }
on_x86() { on_target x86_64 i386 x32; }
only_on() { on_target "$@" || does_not_apply "only for $*"; }
# not_on "TARGET..." REASON
not_on() { if on_target "$1"; then does_not_apply "not for $TARGET: $2"; fi; }
has_glibc() { [[ $TARGET_TRIPLE != *musl ]]; }
# needs_glibc REASON
needs_glibc() { has_glibc || does_not_apply "not for $TARGET: its C library is musl, $1"; }
needs_ifuncs() { not_on m68k "it has no IFUNCs" && needs_glibc "which has no IFUNCs"; }
native_only() { [[ -z $TARGET_EMULATOR ]] || does_not_apply "only for targets that run without an emulator"; }

linker_is() { [[ " $* " == *" $LINKER_KIND "* ]]; }
veld_only() { linker_is veld || does_not_apply "only for veld"; }

# not_with KIND REASON: for behaviour on which the other linkers disagree.
not_with() { if linker_is "$1"; then does_not_apply "$1 $2"; fi; }

is_sanitized() { grep -qaE '__(asan|tsan)_init' "$LINKER"; }

# --- The target's tools ---

cc() { command "${TARGET_TOOL_PREFIX}gcc" "${target_flags[@]}" -B "$LINKER_DIR" "$@"; }
cxx() { command "${TARGET_TOOL_PREFIX}g++" "${target_flags[@]}" -B "$LINKER_DIR" "$@"; }
ld() { "$LINKER" -m "$TARGET_EMULATION" "$@"; }
veld_link() { PATH='' "$LINKER" link --target "$TARGET_TRIPLE" ${TARGET_SYSROOT:+--sysroot "$TARGET_SYSROOT"} "$@"; }
ar() { command "${TARGET_TOOL_PREFIX}ar" "$@"; }
nm() {
    if ! on_target ppc64; then
        command "${TARGET_TOOL_PREFIX}nm" "$@"
        return
    fi
    # A function's symbol is on its descriptor. Here it stands for its code, which nm calls .NAME, with no version.
    command "${TARGET_TOOL_PREFIX}nm" --synthetic "$@" | awk '
        { lines[NR] = $0; names[NR] = $NF; sub(/@.*/, "", names[NR]) }
        $NF ~ /@/ && NF == 3 { is_versioned[names[NR]] }
        $NF ~ /^\.[^.]/ && $(NF - 1) ~ /^[TtWi]$/ { is_code[NR]; has_code[names[NR] = substr($NF, 2)]; sub(/ \./, " ", lines[NR]) }
        END {
            for (i = 1; i <= NR; i++) {
                if (lines[i] ~ /(@plt|__glink_PLTresolve)$/ || (names[i] in has_code && (i in is_code) == (names[i] in is_versioned))) continue
                if (names[i] in has_code) sub(/ D /, " T ", lines[i])
                print lines[i]
            }
        }'
}
objcopy() { command "${TARGET_TOOL_PREFIX}objcopy" "$@"; }
objdump() { command "${TARGET_TOOL_PREFIX}objdump" "$@"; }
strip() { command "${TARGET_TOOL_PREFIX}strip" "$@"; }
readelf() { command readelf --wide "$@"; }

# A rustc that brings its own lld ignores -B unless that is turned off.
rust() {
    local flags=(--edition=2021 -C "link-arg=-B$LINKER_DIR")
    if [[ $(rustc -C help) == *linker-features* ]]; then flags+=(-C linker-features=-lld); fi
    rustc "${flags[@]}" "$@"
}

# Runs a linked program, which finds shared libraries in the test's folder.
run() { LD_LIBRARY_PATH=${LD_LIBRARY_PATH-$PWD} "${target_emulator[@]}" "$@"; }

# --- Building ---

# compile NAME.{c,cc,s} [FLAG...] <SOURCE: saves the source and makes NAME.o.
compile() {
    cat >"$1"
    recompile "$1" "${1%.*}.o" "${@:2}"
}

# recompile SOURCE OBJECT [FLAG...]
recompile() { cc -c -pipe -Wa,--noexecstack -o "$2" "$1" "${@:3}"; }

# archive libNAME.a [FLAG...] <C-SOURCE: makes an archive whose one member is libNAME.o.
archive() {
    compile "${1%.a}.c" -fPIC "${@:2}"
    ar rcs "$1" "${1%.a}.o"
}

# shared libNAME.so [LINK-FLAG...] <C-SOURCE: makes a shared library with that soname.
shared() {
    compile "${1%.so}.c" -fPIC
    link_c "$1" -shared -Xlinker -soname -Xlinker "${1##*/}" "${1%.so}.o" "${@:2}"
}

# Compiler drivers fall back on the system's linker in silence, so every link is checked.
assert_linker() {
    [[ -f $1 ]] || fail "the link did not write $1"
    if linker_is veld; then has 'Linker: veld v' readelf -p .comment "$1"; fi
}

# link_c OUTPUT ARG..., and likewise through the C++ driver and with no driver.
link_c() { link_with cc "$@"; }
link_cxx() { link_with cxx "$@"; }
link_direct() { link_with ld "$@"; }

link_with() {
    "$1" -o "$2" "${@:3}" || fail "the link failed: $1 -o ${*:2}"
    assert_linker "$2"
}

# The driver's flag for each kind of executable that the target has. Objects built with -fPIE suit all.
executable_kinds() {
    echo -pie -no-pie -static
    if [[ $(cc -print-file-name=rcrt1.o) == /* ]]; then echo -static-pie; fi
}

# prints_in_every_kind EXPECTED LINK_FUNCTION ARG...: links and runs exe-pie, exe-static and so on.
prints_in_every_kind() {
    local kind
    for kind in $(executable_kinds); do
        "$2" "exe$kind" "$kind" "${@:3}"
        prints "$1" "./exe$kind"
    done
}

# --- Checking ---

# same EXPECTED ACTUAL
same() { [[ $1 == "$2" ]] || fail "expected '$1' but got '$2'"; }

# holds 'ARITHMETIC CONDITION'
holds() { (($1)) || fail "false: $1"; }

same_bytes() { cmp "$1" "$2" || fail "$1 and $2 differ"; }
absent() { [[ ! -e $1 ]] || fail "$1 exists"; }

# prints EXPECTED PROGRAM [ARG...]: the program succeeds, and prints exactly that.
prints() {
    local output
    output=$(run "${@:2}") || fail "${*:2} ended with status $? after printing '$output'"
    [[ $output == "$1" ]] || fail "${*:2} printed '$output' instead of '$1'"
}

# has REGEX COMMAND..., lacks REGEX COMMAND...: the command succeeds, and a line (or none) of its output matches.
has() {
    local output
    output=$("${@:2}" 2>&1) || fail "${*:2} failed: $output"
    grep -qaE -e "$1" <<<"$output" || fail "nothing matches '$1' in the output of ${*:2}:"$'\n'"${output:0:2500}"
}

lacks() {
    local output
    output=$("${@:2}" 2>&1) || fail "${*:2} failed: $output"
    if grep -aE -e "$1" <<<"$output" >&2; then fail "the output of ${*:2} matches '$1'"; fi
}

# The command succeeds and prints nothing.
silently() { lacks . "$@"; }

# fails COMMAND...: it ends with an error rather than a crash. What it printed is saved in `messages`.
fails() {
    local status=0
    "$@" >messages 2>&1 || status=$?
    ((status != 0)) || fail "succeeded: $*"$'\n'"$(<messages)"
    if ((status > 125)) || grep -qa 'terminated with signal' messages; then
        fail "crashed with status $status: $*"$'\n'"$(<messages)"
    fi
}

# succeeds COMMAND...: what it printed is saved in `messages`.
succeeds() { "$@" >messages 2>&1 || fail "failed: $*"$'\n'"$(<messages)"; }

# says TEXT...: `messages` holds each piece of text. veld_says is for wording that other linkers do not share.
says() {
    local text
    for text; do grep -qaF -e "$text" messages || fail "'$text' is not in the messages:"$'\n'"$(<messages)"; done
}

veld_says() { if linker_is veld; then says "$@"; fi; }

# damage FILE ARG...: links damaged copies of the file, each after the arguments. None may crash the linker.
damage() { "$PYTHON" "$ROOT/tests/behaviour/errors/damage.py" "$1" "$LINKER" -m "$TARGET_EMULATION" "${@:2}"; }

# --- Reading outputs ---

# address_of FILE SYMBOL: its value in .symtab, as 0xHEX.
address_of() { nm "$1" | awk -v name="$2" '$NF == name && NF == 3 && !found++ { print "0x" $1 } END { exit !found }'; }

# section_field FILE SECTION {address|offset|size}: as 0xHEX.
section_field() {
    local -A column=([address]=3 [offset]=4 [size]=5)
    readelf -S "$1" | sed -n 's/^ *\[ *[0-9]*\] //p' |
        awk -v name="$2" -v column="${column[$3]}" '$1 == name && !found++ { print "0x" $column } END { exit !found }'
}

# segment_field FILE TYPE {address|file_size|memory_size|alignment}: of the first such segment, as 0xHEX.
segment_field() {
    local -A column=([address]=3 [file_size]=5 [memory_size]=6 [alignment]=0)
    readelf -l "$1" | awk -v type="$2" -v column="${column[$3]}" \
        '$1 == type && !found++ { print $(column ? column : NF) } END { exit !found }'
}

# The libraries that a file names in DT_NEEDED, in order, without the C library and its loader.
needed_libraries() { readelf -d "$1" | sed -n '/(NEEDED)/s/.*\[\(.*\)\]/\1/p' | sed '/^libc\.so/d; /^ld[-.0-9]/d' | xargs; }

# The sorted names that a file exports, with versions, leaving out the C runtime's and the linker's own.
exported_symbols() {
    nm -D --defined-only "$1" | awk '$2 != "A" && $3 !~ /^(_[^Z]|data_start$)/ { print $3 }' | sort | xargs
}

# --- Common inputs ---

# Makes hello.o, a program that prints "hello". Arguments are compiler flags.
compile_hello() {
    compile hello.c -fPIE "$@" <<'END'
int puts(const char *);
int main(void) { puts("hello"); }
END
}

# Makes main.o, a program that prints the result of `int value(void)`.
compile_value_printer() {
    compile main.c -fPIE "$@" <<'END'
int printf(const char *, ...), value(void);
int main(void) { printf("%d\n", value()); }
END
}

# Makes start.o, enough for a link with no C library whose output is read but not run.
compile_start() { compile start.c -fPIE <<<'void _start(void) { for (;;); }'; }

# --- Programs with no C library, which need only clang and an emulator ---

# bare_compile NAME.{c,s} [FLAG...] <SOURCE: saves the source and makes NAME.o. C can include system.h.
bare_compile() {
    cat >"$1"
    bare_recompile "$1" "${1%.*}.o" "${@:2}"
}

# bare_recompile SOURCE OBJECT [FLAG...]
bare_recompile() {
    local flags
    needs clang-22 "${target_emulator[@]:0:1}"
    read -ra flags <<<"$TARGET_CLANG_FLAGS"
    clang-22 "${flags[@]}" -Qunused-arguments -O1 -ffreestanding -fno-stack-protector -fomit-frame-pointer -nostdlibinc \
        -fno-unwind-tables -I "$ROOT/tests/freestanding" -idirafter /usr/include -c -o "$2" "$1" "${@:3}"
}

# assemble NAME.s [FLAG...] <SOURCE: the same with GNU's assembler, as clang's for m68k is experimental.
assemble() {
    needs "${TARGET_TOOL_PREFIX}as" "${target_emulator[@]:0:1}"
    cat >"$1"
    "${TARGET_TOOL_PREFIX}as" -o "${1%.s}.o" "$@"
}

# Makes report.o, whose _start prints the result of `int value(void)`, which is under 100.
bare_compile_reporter() {
    bare_compile report.c -fno-pic "$@" <<'END'
#include "system.h"
int value(void);
void _start(void) {
    static char text[] = "00\n";
    volatile int number = value();
    for (; number >= 10; number -= 10) text[0]++;
    text[1] += number;
    say(text);
    quit(0);
}
END
}

disassemble() { llvm-objdump-22 -d --no-show-raw-insn "$@"; }
