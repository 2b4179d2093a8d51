# State that cannot be trusted gives a full link, and good state again.
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
prepare_value_printer
same veldlink "$(head -c 8 exe.veld)"
number=1
# after REASON-REGEX COMMAND...
after() {
    "${@:2}"
    set_value $((number += 1))
    falls_back "$1" "$number"
}
overwrite() { dd of="$1" bs=1 seek="$2" conv=notrunc status=none <<<"$3"; }
halve() { truncate -s $(($(stat -c %s "$1") / 2)) "$1"; }

after state rm exe.veld
after state truncate -s 0 exe.veld
after state truncate -s 12 exe.veld
after state halve exe.veld
after state overwrite exe.veld 0 other
after version overwrite exe.veld 8 '~~~'
after state cp main.o exe.veld

link_to other --incremental
after . cp other.veld exe.veld
cp exe.veld older.veld
set_value 50
patches 50
after . cp older.veld exe.veld

# Something else changes the output, even keeping its size and modification time.
damage_main() {
    cp -p exe stamp
    sleep 0.02
    overwrite exe "$(($(section_field exe .text offset) + $(address_of exe main) - $(section_field exe .text address)))" $'\xcc\xcc'
    touch -r stamp exe
}
after output strip exe
after output halve exe
after output link_to exe
after output damage_main
damage_main
falls_back output "$number"
set_value 60
patches 60
