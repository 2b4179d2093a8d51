# zlib's own test programs, with its archive and with its versioned shared library.
. "$ROOT/tests/proof-lib.sh"
enter_package zlib
members=()
for name in adler32 compress crc32 deflate gz{close,lib,read,write} inf{back,fast,late,trees} trees uncompr zutil; do
    compile_once "$name.o" "$source/$name.c" -O1 -DHAVE_UNISTD_H
    members+=("$objects/$name.o")
done
for name in example minigzip; do compile_once "$name.o" "$source/test/$name.c" -O1 -DHAVE_UNISTD_H; done
ar rcs libz.a "${members[@]}"
link_c libproof-z.so -shared "${members[@]}" -Wl,--version-script="$source/zlib.map"
for inputs in '-static libz.a' '-pie libproof-z.so' '-no-pie libproof-z.so'; do
    read -ra words <<<"$inputs"
    link_c example "$objects/example.o" "${words[@]}"
    has 'inflate with dictionary: hello, hello!' run ./example
    link_c minigzip "$objects/minigzip.o" "${words[@]}"
    cp "$source/zlib.h" text
    run ./minigzip text
    zcat text.gz | cmp - "$source/zlib.h"
    run ./minigzip -d text.gz
    same_bytes text "$source/zlib.h"
done
