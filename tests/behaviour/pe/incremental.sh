# --incremental keeps the outputs if nothing changed, and otherwise links in full and says why.
only_on x86_64
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
veld_only
compile_value_printer
mkdir early late
(cd late && archive libvalue.a <<<'EXPORT int value(void) { return 1; }')
arguments=(main.o -Learly -Llate -lvalue "-Wl,--incremental,--incremental-explain,--out-implib=a.a,-Map=a.map")
# relinks TEXT...
relinks() {
    succeeds cc "${arguments[@]}"
    says "$@"
}
is_reused() {
    local before
    before=$(stat -c %i a.exe)
    relinks reused
    same "$before" "$(stat -c %i a.exe)"
}
relinks 'full link'
is_reused
touch main.o
is_reused
prints 1 a.exe

compile_value_printer -O2
relinks 'full link' main.o
is_reused
(cd early && archive libvalue.a <<<'EXPORT int value(void) { return 2; }')
relinks 'full link' early/libvalue.a
prints 2 a.exe
for file in a.a a.map a.exe; do
    rm $file
    relinks 'full link' $file
    [[ -s $file ]] || fail "$file was not made again"
done
truncate -s 50 a.exe.veld
relinks 'full link'
arguments+=(-s)
relinks 'full link'
is_reused

mkdir full
(cd full && link_c a.exe ../main.o -L../early -lvalue -s)
same_bytes a.exe full/a.exe

rm early/libvalue.a late/libvalue.a
fails cc "${arguments[@]}"
