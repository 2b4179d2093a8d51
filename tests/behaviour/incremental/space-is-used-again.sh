# A long afternoon of growing and shrinking one function must not use up the reserve, nor leave gaps that tools cannot read.
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
prepare_value_printer
for size in 2000 12 3000; do
    edit "value$size.c" <<<"int table[$size / 4] = {$size}; int value(void) { __asm__(\".fill $size, 1, 0x90\"); return *table; }"
done
for _ in {1..8}; do
    for size in 2000 12 3000; do
        cp "value$size.o" value.o
        succeeds relink
        noted "$PATCHED"
    done
done
verify 3000
cp value12.o value.o
patches 12
readelf --all --debug-dump=info,line,aranges,frames,abbrev exe >dump 2>complaints
same '' "$(<complaints)"
