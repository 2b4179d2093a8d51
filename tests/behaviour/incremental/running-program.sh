# Neither a program nor a library that it has loaded is patched under it.
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
set_main() {
    edit main.c <<EOF
int getchar(void), dprintf(int, const char *, ...), value(void);
int main(void) { dprintf(1, "ready\\n"); getchar(); dprintf(1, "$1 %d\\n", value()); }
EOF
}
# link_both NOTE-REGEX. The program is linked with a copy of the library, so only main.o changes for it.
link_both() {
    link=(cc -shared "${usual_flags[@]}" value.o) out=libvalue.so
    succeeds relink
    noted "$1"
    link=(cc "${usual_flags[@]}" main.o -Linterface -lvalue) out=exe
    succeeds relink
    noted "$1"
}
set_main 1
set_value 11
mkdir interface
link_c interface/libvalue.so -shared value.o
link_both 'full link'
mkfifo input output
run ./exe <input >output &
exec 3>input 4<output
read -r line <&4
same ready "$line"

for number in 2 3; do
    set_main "$number"
    set_value "${number}1"
    link_both "$PATCHED"
    verify $'ready\n'"$number ${number}1"
done
echo >&3
read -r line <&4
same '1 11' "$line"
wait $!
