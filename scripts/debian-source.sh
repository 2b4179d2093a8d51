# Fetching Debian's source packages. The script that loads this sets `work` to a folder of its own.
# If it sets `release`, they are that release's, and its binary packages can be downloaded too.
# shellcheck disable=SC2154

# Runs apt-get on the source packages of the mirror that the machine uses, leaving the machine's settings alone.
apt_for_sources() {
    apt-get -qq -o Dir::Etc::SourceList="$work/apt/sources.list" -o Dir::Etc::SourceParts="$work/apt/none" \
        -o Dir::State::Lists="$work/apt/lists" -o Dir::Cache="$work/apt/cache" \
        -o APT::Sandbox::User="$(id -un)" "$@"
}

debian_mirror() {
    # shellcheck disable=SC2016 # The $(...) is apt's own syntax.
    apt-get indextargets --format '$(REPO_URI)' 'Release: bookworm' 'Origin: Debian' | sed -n 1p | grep . ||
        die "apt knows no mirror of Debian 12; run 'apt-get update' first"
}

prepare_apt() {
    [[ -e $work/apt/ready ]] && return
    local mirror kind
    mirror=$(debian_mirror)
    mkdir -p "$work"/apt/{none,lists/partial,cache/archives/partial}
    for kind in deb-src ${release:+deb}; do
        echo "$kind [arch=amd64 signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror ${release:-bookworm} main"
    done >"$work/apt/sources.list"
    apt_for_sources update
    touch "$work/apt/ready"
}

# Unpacks the upstream release of a Debian source package into `source`, and enters it. Further arguments
# are for tar.
enter_debian_source() {
    if [[ ! -d source ]]; then
        prepare_apt
        apt_for_sources source --download-only "$1"
        mkdir -p unpacking
        tar -xf "$1"_*.orig.tar.*[z2] -C unpacking --strip-components=1 "${@:2}"
        mv unpacking source
    fi
    cd source || exit
}
