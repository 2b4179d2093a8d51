# --thinlto-index-only plans the work, separate compilers do it, and a plain link joins the results.
veld_only
only_on x86_64
# shellcheck source=../../lto-lib.sh
. "$ROOT/tests/lto-lib.sh"
use_compiler thin
mkdir in out
ir_value_printer
ir value.c -fthin-link-bitcode=in/value.summary <<<'int value(void) { return 42; }'
ir unused.c -fthin-link-bitcode=in/unused.summary <<<'int unused(void) { return 0; }'
driver -c -fPIC main.c -fthin-link-bitcode=in/main.summary
mv ./*.o in

succeeds driver -o exe in/main.summary -Wl,--start-lib,in/value.summary,in/unused.summary,--end-lib \
    -Wl,--thinlto-index-only=linked,--thinlto-emit-imports-files,-z,no-such-keyword \
    '-Wl,--thinlto-prefix-replace=in/;out/,--thinlto-object-suffix-replace=.summary;.o'
says 'unknown -z keyword'
absent exe
same 'out/main.o out/value.o' "$(xargs <linked)"
same in/value.o "$(<out/main.o.imports)"
for name in main value unused; do
    clang-22 -O2 -fPIC -c -x ir "in/$name.o" -fthinlto-index="out/$name.o.thinlto.bc" -o "out/$name.o"
done
lacks ' U value$' nm out/main.o
link_c exe @linked
prints 42 ./exe
