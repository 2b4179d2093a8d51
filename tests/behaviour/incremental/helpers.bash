# Helpers for the tests of relinking. A test sets `link` to a driver and its arguments, without -o, and may
# set `out`, and `program` if what it runs is not the output.
veld_only
unset VELD_INCREMENTAL
link=() out=exe program='' checked=0

# What real builds pass.
usual_flags=('-Wl,--gc-sections,--build-id,--eh-frame-hdr')

# The outputs that `verify` saved are compared in one go, since starting Python costs more than comparing.
saved=$PWD/saved
mkdir "$saved" full
compare_saved() {
    local files
    mapfile -t files < <(find "$saved" -type f ! -name '*.full' | sort -V)
    ((${#files[@]} == 0)) || "$PYTHON" "$ROOT/scripts/prove-relink" --compare "${files[@]}" || exit 1
}
trap compare_saved EXIT

# These replace lib.sh's, so that a failure names the line of the test rather than one of this file.
test_line() { echo "${BASH_LINENO[-2]}"; }
trap 'echo "status $? at line $(test_line) of the test, from: $BASH_COMMAND" >&2' ERR
fail() {
    echo "at line $(test_line) of the test, for $out: $*" >&2
    exit 1
}

# link_to FILE LINKER-OPTION...
link_to() {
    local options=("${@:2}")
    [[ ${link[0]} == ld ]] || options=("${options[@]/#/-Wl,}")
    "${link[@]}" "${options[@]}" -o "$1"
}

relink() { link_to "$out" --incremental --incremental-explain; }

# noted REGEX: `messages` holds one note on the relink, and it matches.
noted() {
    local notes
    notes=$(grep -aE 'incremental: (reused|patched|full link)' messages) || fail "no note in: $(<messages)"
    [[ $notes != *$'\n'* ]] || fail "more than one note: $notes"
    grep -qiE -e "incremental: $1" <<<"$notes" || fail "expected the note '$1' but got:"$'\n'"$(<messages)"
}

PATCHED='patched .*; [0-9]+ bytes written'

bytes_written() { sed -n 's/.*incremental: patched .*; \([0-9]*\) bytes written.*/\1/p' messages; }
build_id() { readelf -n "$1" | sed -n 's/.*Build ID: //p'; }

# verify EXPECTED: the program prints that, and the output is like a full link of the same inputs.
verify() {
    local copy
    copy=$saved/$((checked += 1))-line-$(test_line)-${out##*/}
    prints "$1" "${program:-./$out}"
    cp "$out" "$copy"
    link_to "$copy.full" --emit-relocs
}

# relinks_with NOTE-REGEX EXPECTED
relinks_with() {
    succeeds relink
    noted "$1"
    absent "$out.veld-patching"
    verify "$2"
}

# prepares EXPECTED: the first link.
prepares() {
    rm -f "$out" "$out".veld*
    succeeds relink
    noted 'full link: .'
    assert_linker "$out"
    prints "$1" "${program:-./$out}"
}

# patches EXPECTED, reuses EXPECTED, falls_back REASON-REGEX EXPECTED
patches() { relinks_with "$PATCHED" "$1"; }
reuses() { relinks_with reused "$1"; }
falls_back() { relinks_with "full link: .*($1)" "$2"; }

# relinks EXPECTED: for edits that must come out right, but may do so by a full link.
relinks() { relinks_with . "$1"; }

# The relink fails with the messages of a full link, and the old output is whole or gone.
fails_like_full_link() {
    [[ ! -e $out ]] || cp "$out" full/before
    fails link_to "full/$out"
    sed 's,full/,,' messages >full/messages
    fails link_to "$out" --incremental
    same "$(<full/messages)" "$(<messages)"
    [[ ! -e $out ]] || same_bytes full/before "$out"
}

# edit NAME.{c,cc} [FLAG...] <SOURCE: compiles as a debug build does.
edit() { compile "$1" -g -fPIC -w "${@:2}"; }

# set_value NUMBER: makes value.o, whose `value` returns it. The code's size follows the number's last digit.
set_value() {
    edit value.c <<<"int value(void) { __asm__(\".rept $(($1 % 10 * 16)); nop; .endr\"); return $1; }"
}

# Prepares `exe`, which prints what `value` returns: 1.
prepare_value_printer() {
    compile_value_printer -g
    set_value 1
    link=(cc "${usual_flags[@]}" main.o value.o)
    prepares 1
}

# --- Every kind of output at once ---
# The inputs define `int value(void)`. They are built in two folders, with and without -fPIC.

start_every_kind() {
    mkdir pic fixed
    edit_for_every_kind main.c <<<'int printf(const char *, ...), value(void); int main(void) { printf("%d\n", value()); }'
}

edit_for_every_kind() {
    cat >"$1"
    recompile "$1" "pic/${1%.*}.o" -g -w -fPIC -ffunction-sections -fdata-sections "${@:2}"
    recompile "$1" "fixed/${1%.*}.o" -g -w -fno-PIE "${@:2}"
}

# in_every_kind CHECK EXPECTED DRIVER INPUT...: `@NAME` is that file in the folder that suits the kind.
in_every_kind() {
    local kind folder link out program
    for kind in $(executable_kinds) -shared; do
        folder=pic out=exe$kind program=''
        [[ $kind != -no-pie && $kind != -static ]] || folder=fixed
        link=("$3" "$kind" "${usual_flags[@]}")
        [[ $kind == -static* ]] || link+=(-rdynamic)
        [[ $kind == -shared ]] || link+=("$folder/main.o")
        link+=("${@:4}")
        link=("${link[@]/#@/$folder/}")
        if [[ $kind == -shared ]]; then
            out=libvalue.so program=./host
            if [[ ! -e host ]]; then link_to libvalue.so && link_c host pic/main.o -L. -lvalue; fi
        fi
        "$1" "$2"
    done
}
