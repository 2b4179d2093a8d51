only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
compile_value_printer -g
for n in {1..20}; do
    echo "struct cell cell$n = {.value = STEP}; int sum$((n + 1))(void); int sum$n(void) { return cell$n.value + sum$((n + 1))(); }" >"part$n.c"
done
edit ends.c <<<'int sum1(void); int value(void) { return sum1(); } int sum21(void) { return 0; }'
build() {
    cat >common.h
    cc -c -g -pipe -fPIE -include common.h part{1..20}.c
}
build <<<$'#define STEP 1\nstruct cell { int value; };'
link=(cc "${usual_flags[@]}" -rdynamic main.o part{1..20}.o ends.o)
prepares 20
build <<<$'#define STEP 3\nstruct cell { long more[8]; int value; };'
patches 60

# As rustc does, with nothing else changed and then along with an edit.
for n in {1..20}; do mv "part$n.o" "a$n.rcgu.o"; done
link=(cc "${usual_flags[@]}" -rdynamic main.o a{1..20}.rcgu.o ends.o)
relinks_with "(reused|$PATCHED)" 60
for n in {1..20}; do mv "a$n.rcgu.o" "b$n.rcgu.o"; done
edit b7.rcgu.c <<<'int sum8(void); int sum7(void) { return 1000 + sum8(); }'
link=(cc "${usual_flags[@]}" -rdynamic main.o b{1..20}.rcgu.o ends.o)
patches 1057
