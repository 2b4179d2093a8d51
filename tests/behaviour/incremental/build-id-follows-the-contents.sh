only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
compile_value_printer -g
edit large.c <<<'__attribute__((retain)) const char large[3 << 20] = {1};'
for style in fast sha1; do
    link=(cc "-Wl,--build-id=$style" main.o large.o value.o)
    : >ids
    check=prepares
    # The third edit changes only data, and the last only debug information.
    for source in 'n = 1; value() { return n; }' 'n = 1; value() { return n * n + 1; }' \
        'n = 0x10001; value() { return n * n + 1; }' $'\nn = 0x10001; value() { return n * n + 1; }'; do
        edit value.c -fwrapv <<<"$source"
        link_to full/exe
        "$check" "$(run full/exe)"
        build_id exe >>ids
        check=patches
    done
    same 4 "$(sort -u ids | grep -c .)"
done
