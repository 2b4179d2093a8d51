native_only
for number in 1 2; do
    compile "main$number.c" -fPIE <<EOF
int getchar(void), dprintf(int, const char *, ...), value(void);
int main(void) { dprintf(1, "ready\\n"); getchar(); dprintf(1, "$number %d\\n", value()); }
EOF
    compile "value$number.c" -fPIC <<<"int value(void) { return $number; }"
done
link_c libvalue.so -shared value1.o
link_c exe main1.o libvalue.so
mkfifo input output
run ./exe <input >output &
exec 3>input 4<output
read -r line <&4
same ready "$line"

link_c libvalue.so -shared value2.o
link_c exe main2.o libvalue.so
prints $'ready\n2 2' ./exe
echo >&3
read -r line <&4
same '1 1' "$line"
wait $!
