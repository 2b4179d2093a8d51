# AArch64 builds addresses from pairs of instructions, so a symbol that moves has its users relocated again.
only_on aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
start_every_kind
edit_for_every_kind user.cc -O1 <<'EOF'
extern int near_data, far_data[], part();
extern __thread int local;
int *pointer = &near_data;
extern "C" int value()
{
    try { return part() + near_data + far_data[2] + local + *pointer; } catch (int thrown) { return thrown; }
}
EOF
# set_part SIZE STATEMENT: the size moves everything that follows it.
set_part() {
    edit_for_every_kind part.cc -fno-toplevel-reorder -fno-function-sections -fno-data-sections <<EOF
extern "C" long a64l(const char *);
char before[$1] = {1};
__thread char local_before[$1 / 64] = {1};
int near_data = 1, far_data[3] = {0, 0, 20};
__thread int local = 300;
void filler() { __asm__(".fill $1 / 4, 4, 0xd503201f"); }
int part() { $2; }
EOF
}
set_part 64 'return 4000'
in_every_kind prepares 4322 cxx @user.o @part.o
set_part 5000 'return 5000 + a64l("0")'
in_every_kind patches 5324 cxx @user.o @part.o
set_part 900 'throw 7'
in_every_kind patches 7 cxx @user.o @part.o

# Erratum 843419: wherever this code went, one ADRP in three would be at the end of a page.
erratic() {
    {
        printf '.text\n.globl value\n.type value, %%function\nvalue:\n.fill %d, 4, 0xd503201f\n' "$1"
        printf '.rept 400\nadrp x0, number\nldr x1, [sp]\nldr w0, [x0, :lo12:number]\n.endr\nret\n'
    } >erratic.s
    cc -c erratic.s
}
# Prints the offset in its page of each ADRP that an access to its result follows at the erratum's distance.
page_ends() { objdump -d --disassemble=value exe | awk '$3 == "adrp" { at = $1; n = NR } NR == n + 2 && $3 == "ldr" { print substr(at, length(at) - 3) }'; }
link=(cc -no-pie '-Wl,--fix-cortex-a53-843419' fixed/main.o erratic.o number.o)
edit number.c <<<'int number = 1;'
erratic 0
prepares 1
for step in 2 3 4; do
    edit number.c -fno-toplevel-reorder <<<"char before[$step * 2000] = {1}; int number = $step;"
    patches "$step"
    erratic "$step"
    patches "$step"
    lacks 'ff[8c]:' page_ends
done
