# What libtool, CMake, Linux and glibc look for when the linker stands in for the system's.
not_with lld "is known to build systems by its own name"
for name in ld ld.veld; do
    ln -s "$LINKER" "$name"
    for option in -v -V --version; do
        banner=$("./$name" "$option" | sed -n 1p)
        [[ $banner =~ ^GNU\ ld\ \([^\)]*\)\ 2\.([0-9]+)$ ]] || fail "$name $option prints '$banner'"
        holds "${BASH_REMATCH[1]} >= 39"
    done
done

veld_only
ln -s "$LINKER" veld
has '^veld v[0-9.]+ \(compatible with GNU linkers\)$' ./veld -v
