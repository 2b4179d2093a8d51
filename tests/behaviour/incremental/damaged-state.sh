# Wherever the state is damaged, the next link gives the right program.
# tags: slow
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
compile_value_printer -g
for number in 1 9; do set_value "$number" && cp value.o "value$number.o"; done
link=(cc "${usual_flags[@]}" -fno-use-linker-plugin main.o value.o)
for place in {0..7}; do
    cp value1.o value.o
    succeeds link_to exe --incremental=prepare
    # Zeros are mostly spare room, so the damage is spread over the other bytes.
    offset=$(cmp -l exe.veld /dev/zero 2>/dev/null | awk -v place="$place" '{ used[n++] = $1 - 1 } END { print used[int(n * place / 8)] }' || true)
    printf '\x55\xaa\x01\x80' | dd of=exe.veld bs=1 seek="$offset" conv=notrunc status=none
    cp value9.o value.o
    relinks 9
done
