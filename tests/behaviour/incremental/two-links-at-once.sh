# Two links of different inputs race for one output. Either may win, and the state must not describe the loser.
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
prepare_value_printer
for number in 1 3 8; do set_value "$number" && cp value.o "value$number.o"; done
use() { link=(cc "${usual_flags[@]}" -fno-use-linker-plugin main.o "value$1.o"); }
for round in {1..10}; do
    use 3
    relink 2>first &
    first=$!
    use 8
    relink 2>second || fail "$(<second)"
    wait "$first" || fail "$(<first)"
    winner=$(run ./exe)
    [[ $winner == [38] ]] || fail "the program printed '$winner'"
    use "$winner"
    verify "$winner"
    next=$((round % 2 ? 3 : 8))
    use "$next"
    relinks "$next"
    use 1
    succeeds relink
done
