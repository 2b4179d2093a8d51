# lld's spellings reach LLVM's plugin.
veld_only
only_on x86_64
# shellcheck source=../../lto-lib.sh
. "$ROOT/tests/lto-lib.sh"
use_compiler clang
ir_value_printer
ir value.c <<<'int rand(void); int value(void) { return rand() < 0 ? rand() : 42; }'
inputs=(main.o value.o)

succeeds link_ir exe "${inputs[@]}" -Wl,--lto-obj-path=kept.o,--save-temps,--lto-debug-pass-manager \
    -Wl,--lto-basic-block-sections=all,--lto-unique-basic-block-section-names \
    -Wl,--opt-remarks-filename=remarks,--opt-remarks-passes=inline,--opt-remarks-format=yaml
says 'Running pass'
prints 42 ./exe
has '\.text\.main\.main\.__part' readelf -S kept.o
has "Pass: +inline" cat remarks
ls exe.0.0.preopt.bc
link_ir exe "${inputs[@]}" -Wl,--opt-remarks-filename=filtered,--opt-remarks-passes=no-such-pass
lacks Pass: cat filtered
link_ir exe "${inputs[@]}" -Wl,--opt-remarks-filename=binary,--opt-remarks-format=bitstream
same RMRK "$(head -c 4 binary)"
link_ir exe "${inputs[@]}" -Wl,--lto-obj-path=kept.o,--lto-basic-block-sections=all \
    -Wl,--lto-unique-basic-block-section-names,--no-lto-unique-basic-block-section-names
lacks __part readelf -S kept.o

link_ir exe "${inputs[@]}" -Wl,--lto-O0,--lto-partitions=2,--lto-basic-block-address-map,-Map=map
has ' value$' nm exe
has 'lto\.1\.o' cat map
has bb_addr_map readelf -S exe
link_ir exe "${inputs[@]}" -Wl,--lto-basic-block-address-map,--no-lto-basic-block-address-map
lacks bb_addr_map readelf -S exe

driver -o code.s "${inputs[@]}" -Wl,--lto-emit-asm
has '^main:' cat code.s
driver -o joined.bc "${inputs[@]}" -Wl,--lto-emit-llvm
has ' value$' llvm-nm-22 joined.bc
fails driver "${inputs[@]}" -Wl,-mllvm,-no-such-option
says no-such-option
for option in --lto-sample-profile=no-such-file --lto-cs-profile-file=no-such-file; do
    fails driver "${inputs[@]}" "-Wl,$option"
    says no-such-file
done

use_compiler thin
driver -c -fPIC main.c value.c
link_ir cold "${inputs[@]}" -Wl,--thinlto-cache-dir=cache,--thinlto-jobs=2
holds "$(find cache -name 'llvmcache-*' | wc -l) == 2"
link_ir warm "${inputs[@]}" -Wl,--thinlto-cache-dir=cache,--thinlto-jobs=1
same_bytes cold warm
prints 42 ./warm
fails driver "${inputs[@]}" -Wl,--thinlto-jobs=many
says many
link_ir exe "${inputs[@]}" -Wl,--thinlto-cache-dir=small,--thinlto-cache-policy=cache_size_files=1
holds "$(find small -name 'llvmcache-*' | wc -l) == 1"

driver -c -fPIC -funified-lto main.c value.c
for mode in full thin; do
    link_ir exe "${inputs[@]}" "-Wl,--lto=$mode,-Map=$mode.map"
    prints 42 ./exe
done
has 'lto\.1\.o' cat thin.map
lacks 'lto\.1\.o' cat full.map
