# For ARM64, which has no C library here and runs in arm64_loader.py. It is loaded after pe-lib.sh.
not_with bfd "has no ARM64 emulation here"
export TRIPLE=aarch64-w64-mingw32 EMULATION=arm64pe

# import_library NAME SYMBOL...: makes libNAME.a, for NAME.dll.
import_library() {
    printf '%s\n' "LIBRARY $1.dll" EXPORTS "${@:2}" >"$1-imports.def"
    llvm-dlltool-22 -m arm64 -d "$1-imports.def" -l "lib$1.a"
}
import_library host puts printf store find

# arm64_link OUTPUT ARG...: links with lld as OUTPUT.lld, and then with the linker under test.
arm64_link() {
    with lld link_direct "$@" libhost.a --no-insert-timestamp --build-id
    mv "$1" "$1.lld"
    link_direct "$@" libhost.a --no-insert-timestamp --build-id
}

agrees_with_lld() { pe_tool compare "$1" "$1.lld"; }

# lld's images run too, which holds the loader to the format rather than to veld.
run() {
    local expected
    expected=$(pe_tool run-arm64 "$1" .lld)
    same "$expected" "$(pe_tool run-arm64 "$1" '')"
    echo "$expected"
}
