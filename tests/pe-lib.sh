# Helpers that the tests in behaviour/pe load after lib.sh. The target x86_64 or i386 chooses the MinGW compiler.
# `tests/run --linker ld.bfd pe/` runs the tests with MinGW's GNU ld in veld's place, and ld.lld works too.

if on_target i386; then
    TRIPLE=i686-w64-mingw32 EMULATION=i386pe WORD=4 U=_
else
    TRIPLE=x86_64-w64-mingw32 EMULATION=i386pep WORD=8 U=
fi
# shellcheck disable=SC2034 # The tests use these. U is what the compiler puts before a C name.
readonly WORD U
PE_LINKER=$LINKER_KIND

linker_is veld bfd lld || veld_only
needs "$TRIPLE-g++" clang-22 ld.lld-22 llvm-readobj-22 wine
PE_TESTS=$ROOT/tests/pe

pe_tool() { "$PYTHON" -ES "$PE_TESTS/tool.py" "$@"; }

# --- Linkers ---

# with {bfd|lld} COMMAND...: has that linker do the command's links.
with() { PE_LINKER=$1 "${@:2}"; }

linker_path() {
    case $PE_LINKER in
    veld) echo "$LINKER" ;;
    bfd) command -v "$TRIPLE-ld" ;;
    lld) command -v ld.lld-22 ;;
    esac
}

driver_folder() {
    local folder=$TMPDIR/$PE_LINKER
    if [[ $PE_LINKER == veld ]]; then
        folder=$BUILD/libexec/veld/mingw
    elif mkdir "$folder" 2>/dev/null; then
        printf '#!/bin/sh\nexec "%s" "$@"\n' "$(linker_path)" >"$folder/collect2"
        chmod +x "$folder/collect2"
    fi
    echo "$folder"
}

# From here on, the helpers of lib.sh build for Windows.
cc() { "$TRIPLE-gcc" -B "$(driver_folder)" "$@"; }
cxx() { "$TRIPLE-g++" -B "$(driver_folder)" "$@"; }
ld() { "$(linker_path)" -m "$EMULATION" "$@"; }
clang() { clang-22 --target="$TRIPLE" --ld-path="$(linker_path)" -Qunused-arguments "$@"; }
export TARGET_TOOL_PREFIX=$TRIPLE- TARGET_EMULATION=$EMULATION

# windows.h takes longer to compile than a test takes to run, so each source gets system.h instead.
recompile() { cc -c -pipe -include "$PE_TESTS/system.h" -o "$2" "$1" "${@:3}"; }

# clang_compile NAME.{c,cc,s} [FLAG...] <SOURCE: saves the source and makes NAME.o.
clang_compile() {
    cat >"$1"
    clang -c -include "$PE_TESTS/system.h" -o "${1%.*}.o" "$@"
}

# The image must be valid, and be the work of the linker that was asked.
assert_linker() {
    [[ -f $1 ]] || fail "the link did not write $1"
    pe_tool check "$PE_LINKER" "$1" || fail "$1 is wrong"
}

# dll NAME [LINK-ARG...] <C-SOURCE: makes NAME.dll and its import library, libNAME.dll.a.
dll() {
    compile "$1.c"
    link_c "$1.dll" -shared "$1.o" "-Wl,--out-implib,lib$1.dll.a" "${@:2}"
}

# refuses TEXT COMMAND ARG...: the link fails, writes nothing, and names the text.
refuses() {
    fails "${@:2}" -o refused.exe
    absent refused.exe
    veld_says "$1"
}

# Makes start.o, enough for a link with no C library whose output is read but not run.
compile_start() { compile start.c <<<'int mainCRTStartup(void) { return 0; }'; }

# --- Running ---

WINE=/usr/lib/wine/wine64
if on_target i386; then WINE=/usr/lib/wine/wine; fi
WINE_64=/usr/lib/x86_64-linux-gnu/wine/x86_64-windows WINE_32=/usr/lib/i386-linux-gnu/wine/i386-windows
[[ -d $WINE_64 ]] || missing wine64
export WINEPREFIX=$TMPDIR/wine WINEDEBUG=-all WINEDLLOVERRIDES=wineboot.exe,winedbg.exe,conhost.exe=d

# Wine takes a quarter of a minute and a gigabyte to make a prefix. Links to its libraries are all that these
# programs need. The server stays in the test's process group, and so ends with it.
start_wine() {
    local windows=$WINEPREFIX/drive_c/windows
    mkdir -p "$windows"/{system32,syswow64}
    cp -s "$WINE_64"/*.dll "$windows/system32"
    if on_target i386; then cp -s "$WINE_32"/*.dll "$windows/syswow64"; fi
    wineserver --foreground --persistent >/dev/null 2>&1 &
}

can_run() { ! on_target i386 || [[ -d $WINE_32 ]]; }

run() {
    [[ -d $WINEPREFIX ]] || start_wine
    local runtime
    runtime=$(dirname "$("$TRIPLE-gcc" -print-libgcc-file-name)")
    WINEPATH="$runtime;/usr/$TRIPLE/lib" "$WINE" "$@" | tr -d '\r'
}

# wine32 needs Debian's i386 architecture, which is too much to add to a machine unasked. Without it a test
# still makes all its links and checks, and then counts as skipped.
eval "prints_if_run() $(declare -f prints | tail -n +2)"
prints() { if can_run; then prints_if_run "$@"; else touch "$TMPDIR/not-run"; fi; }
trap '(($?)) || [[ ! -e $TMPDIR/not-run ]] || does_not_apply "linked and checked, but not run: needs wine32"' EXIT

# links_and_prints EXPECTED ARG...: links a.exe with the C driver, and runs it.
links_and_prints() {
    link_c a.exe "${@:2}"
    prints "$1" a.exe
}

# --- Reading outputs ---

# show FILE ASPECT: one of the aspects in describe.py, such as exports or stack_reserve.
show() { pe_tool show "$@"; }

# shows EXPECTED FILE ASPECT
shows() { same "$1" "$(show "${@:2}")"; }

readobj() { llvm-readobj-22 "$@"; }
