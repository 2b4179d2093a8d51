# Ninja deletes the dependency file once it has read it, so every relink must write it.
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
compile_value_printer -g
set_value 1
link=(cc main.o value.o '-Wl,--dependency-file=exe.d')
prepares 1
mv exe.d expected.d
words() { tr -s ' \\\n' '\n' <"$1" | sort; }
for note in reused "$PATCHED"; do
    succeeds relink
    noted "$note"
    same "$(words expected.d)" "$(words exe.d)"
    rm exe.d
    set_value 2
done
