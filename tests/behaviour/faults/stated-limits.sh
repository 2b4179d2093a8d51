# Each limit in docs/limits.md is refused by name, with little memory and processor time.
veld_only
only_on x86_64
compile start.c <<<'void _start(void) {}'

refused() {
    (
        is_sanitized || ulimit -v 400000 -t 5
        fails ld start.o -o out --threads=1 "${@:2}"
    )
    has "$1" cat messages
    absent out
}
repeated() { printf "%$1s" '' | sed "s/ /$2/g"; }

for i in {1..40}; do echo "@deep$((i + 1))" >"deep$i"; done
refused ' 32 .*deep|deep.* 32' @deep1
echo 'INPUT(endless.ld)' >endless.ld
refused 'endless.ld.* 16' endless.ld
echo 'INCLUDE included.ld' >included.ld
refused 'included.ld.* 10' -T included.ld

# Each names the next one four times.
for i in {1..12}; do
    repeated 4 "@wide$((i + 1)) " >"wide$i"
    echo "INPUT($(repeated 4 "wide$((i + 1)).ld "))" >"wide$i.ld"
done
: >wide13
echo 'INPUT()' >wide13.ld
refused '10,?000' @wide1
refused '65,?536' wide1.ld

echo "x = $(repeated 100000 '(')1;" >expression.ld
refused 'expression.ld.* 128' expression.ld
echo "INPUT($(repeated 100000 'AS_NEEDED('))" >as-needed.ld
refused 'as-needed.ld.* 32' as-needed.ld
echo "{ $(repeated 100000 'extern "C" { ')" >versions
refused 'versions.* 32' -shared --version-script=versions

echo 'SECTIONS { .text : { *(.text) . += 1 << 37; BYTE(1) } }' >vast.ld
refused '64 GiB' -T vast.ld

# Each parameter is a template of two copies of the one before.
name=_Z1f1AIiiE
for i in {0..9} {A..Z}; do name+=S_IS${i}_S${i}_E; done
compile doubling.c <<<"void $name(void); void call(void) { $name(); }"
refused "undefined symbol: $name" doubling.o
