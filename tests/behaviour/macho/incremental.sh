# --incremental keeps a Mach-O output only while nothing that it depends on has changed.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

veld_only
export ZERO_AR_DATE=1
mkdir early late
macho_value_printer -g
macho_compile value.c <<<'int value(void) { return 1; }'
macho_archive late/libvalue.a value.o
echo _main >exports
arguments=(main.o -Learly -Llate -lvalue -exported_symbols_list exports -map map)

# relink TEXT [ARG...]: it says that, and the output is that of a plain link.
relink() {
    succeeds ld64 -o exe "${arguments[@]}" "${@:2}" --incremental --incremental-explain
    says "$1"
    ld64 -o plain -final_output exe "${arguments[@]}" "${@:2}" -map plain.map
    same_bytes plain exe
}

relink 'no state yet'
relink 'reused exe'
touch main.o
relink 'reused exe'
[[ ! main.o -nt exe ]] || fail "make would link it again"
macho_prints 1 exe

macho_compile value.c <<<'int value(void) { return 2; }'
macho_archive late/libvalue.a value.o
relink 'late/libvalue.a changed'
macho_prints 2 exe
macho_compile value.c <<<'int value(void) { return 3; }'
macho_archive early/libvalue.a value.o
relink 'now finds early/libvalue.a'
macho_prints 3 exe

echo _value >>exports
relink 'command line changed'
rm map
relink 'map was deleted'
echo more >>exe
relink 'changed by something else'
truncate -s -1 exe.veld
relink 'state is damaged'
relink 'reused exe'

# The debug map holds each object's date.
unset ZERO_AR_DATE
relink 'command line changed'
touch -d '2 hours ago' main.o
relink 'main.o changed'

# A failed link must not leave a state that passes for the old output's.
mv early/libvalue.a kept.a
echo '!<arch>' >early/libvalue.a
fails ld64 -o exe "${arguments[@]}" --incremental
fails ld64 -o exe "${arguments[@]}" --incremental
mv kept.a early/libvalue.a

# A universal link depends on what every slice reads.
ARCH=x86_64 macho_compile intel.c <<<'int main(void) { puts("one"); }'
arguments+=(-arch x86_64 intel.o -w -exported_symbol _main)
echo >exports
relink 'command line changed'
relink 'reused exe'
ARCH=x86_64 macho_compile intel.c <<<'int main(void) { puts("two"); }'
relink 'intel.o changed'
ARCH=x86_64 macho_prints two exe
