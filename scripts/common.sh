# Shared by the scripts in this folder and by .ci/run: installing what is missing, and building veld.

set -euo pipefail
shopt -s inherit_errexit

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck disable=SC2034 # The scripts that load this file use it.
BUILD_PACKAGES=(cmake ninja-build gcc g++ libxxhash-dev zlib1g-dev libzstd-dev nettle-dev libyaml-dev libiberty-dev)

step() { printf '==> %s\n' "$*"; }

die() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 1
}

# Package names differ between releases, and ours are those of Debian 12.
is_debian_12() { [[ -r /etc/debian_version && $(</etc/debian_version) == 12* ]]; }

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

# Installs those of the named Debian packages that are missing. On another system, lists them and carries on.
install_packages() {
    if ! is_debian_12; then
        step "This is not Debian 12. If a step fails, install your system's equivalents of: $*"
        return
    fi
    local package missing=() sudo=()
    for package; do is_installed "$package" || missing+=("$package"); done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
        sudo=(sudo)
    fi
    step "Installing${sudo[*]:+ with sudo}: ${missing[*]}"
    local apt=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=900)
    "${apt[@]}" update || step "Some package lists could not be updated; trying with the ones at hand"
    "${apt[@]}" install --no-install-recommends "${missing[@]}" >/dev/null ||
        die "could not install: ${missing[*]}"
}

# Apple's own linker is a reference for the Mach-O tests. Debian lacks it, so it comes from conda-forge.
install_apple_ld64() {
    [[ ! -x ${APPLE_LD64-$ROOT/build/ld64/bin/x86_64-apple-darwin13.4.0-ld} ]] || return 0
    if command -v micromamba >/dev/null; then
        step "Installing Apple's ld64 in build/ld64"
        micromamba create --yes --quiet --prefix "$ROOT/build/ld64" --channel conda-forge 'ld64_osx-64=956.6=llvm22*' && return
    fi
    step "Without Apple's ld64, which takes micromamba, Mach-O outputs are compared with ld64.lld's alone"
}

# configure FOLDER [CMAKE-OPTION...]
configure() { cmake -S "$ROOT" -B "$1" -G Ninja --log-level=WARNING "${@:2}" >/dev/null; }

# build FOLDER [CMAKE-OPTION...]
build() {
    step "Building in ${1#"$ROOT/"}"
    configure "$@"
    ninja -C "$1" --quiet -j "$(nproc)"
}

# assert_linked_by_veld FILE...: compiler drivers fall back on the system's linker in silence.
assert_linked_by_veld() {
    local file
    for file; do
        [[ $(readelf -p .comment "$file") == *'Linker: veld'* ]] || die "$file was not linked by veld"
    done
}

# prove_each DIR NAME...: runs the function prove_NAME in DIR/NAME, and prints the totals.
prove_each() {
    local work=$1 name status passed=0 failed=0
    for name in "${@:2}"; do
        step "$name (its log is $work/$name/log)"
        mkdir -p "$work/$name"
        # Not the condition of the `if`, where bash would suspend `set -e` inside it.
        set +e
        (set -e && cd "$work/$name" && "prove_$name") >"$work/$name/log" 2>&1
        status=$?
        set -e
        if ((status == 0)); then
            passed=$((passed + 1))
        else
            failed=$((failed + 1))
            tail -n 30 "$work/$name/log"
            echo "FAIL $name"
        fi
    done
    echo "$passed passed, $failed failed, 0 skipped"
    ((failed == 0))
}
