# tags: threaded
# Compressed sections inflate to the very bytes of a plain link, at any number of threads.
compile_hello -g
# One input that is shared among tasks, and several that are gathered into them.
"$PYTHON" -c 'import random, sys; sys.stdout.buffer.write(bytes(random.Random(1).choices(b"abcd", k=300000)))' >noise
printf '.section .debug_extra,""\n.p2align 3\n.rept %s\n.incbin "noise"\n.dc.a main\n.endr\n' 8 | compile large.s
printf '.section .debug_extra,""\n.incbin "noise"\n.dc.a main\n' | compile small.s
objects=(hello.o small.o large.o small.o small.o small.o -Xlinker --build-id=none)
link_c plain "${objects[@]}"
objcopy --decompress-debug-sections plain wanted
for format in zlib zstd; do
    link_c $format "${objects[@]}" -Wl,--compress-debug-sections=$format
    prints hello ./$format
    has "${format^^}, 0*36ee.." readelf -t $format
    holds "$(stat -c %s $format) < $(stat -c %s plain) / 2"
    objcopy --decompress-debug-sections $format inflated
    same_bytes wanted inflated
done

ld -r hello.o small.o --compress-debug-sections=zlib -o partial.o
has '\.debug_extra .* C ' readelf -S partial.o
link_c from-partial partial.o
prints hello ./from-partial
has 'DW_AT_name.*: hello.c' readelf --debug-dump=info from-partial

veld_only
has 'ZSTD, 0*36ee.., 8' readelf -t zstd
link_c threaded "${objects[@]}" -Wl,--compress-debug-sections=zstd,--threads=5
same_bytes zstd threaded
link_c threaded "${objects[@]}" -Wl,--compress-debug-sections=zlib-gabi,--threads=5
same_bytes zlib threaded
link_c stored hello.o small.o -Wl,--compress-debug-sections=zlib:0
holds "$(section_field stored .debug_extra size) > 300000"
link_c undone "${objects[@]}" -Wl,--compress-debug-sections=zlib,--compress-debug-sections=none
same_bytes plain undone
fails cc hello.o -Wl,--compress-debug-sections=zstd:23
says 'zstd level must be between 1 and 22'
fails cc hello.o -Wl,--compress-debug-sections=zlib-gnu
says 'expected zlib'
