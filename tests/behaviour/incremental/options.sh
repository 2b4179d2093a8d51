only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
compile_value_printer -g
set_value 1
link=(cc main.o value.o)
number=1
# gives NOTE-REGEX OPTION...: after an edit.
gives() {
    set_value $((number += 1))
    succeeds link_to exe --incremental-explain "${@:2}"
    noted "$1"
    prints "$number" ./exe
}

# Off by default, and then the output is what it would be with no state beside it.
link_to plain
absent plain.veld
for off in --incremental=off --no-incremental; do
    link_to exe --incremental "$off"
    VELD_INCREMENTAL=1 link_to exe "$off"
    absent exe.veld
    same_bytes plain exe
done
VELD_INCREMENTAL=0 link_to exe
absent exe.veld
silently link_to exe --incremental
link_to exe
same_bytes plain exe

rm -f exe.veld
gives 'full link' --incremental=relink
gives "$PATCHED" --incremental=relink
gives 'full link' --incremental=prepare
gives "$PATCHED" --incremental
gives 'full link' --incremental-full
gives "$PATCHED" --incremental-update
VELD_INCREMENTAL=1 gives "$PATCHED"
gives "$PATCHED" --incremental --threads=2
set_value 1
silently link_to exe --incremental
fails link_to exe --incremental=sometimes
says sometimes

# A prepared link depends on its inputs and options alone.
link_to exe --incremental=prepare
mkdir elsewhere
cp main.o value.o elsewhere
(cd elsewhere && link_to exe --incremental=prepare --threads=3)
same_bytes exe elsewhere/exe
