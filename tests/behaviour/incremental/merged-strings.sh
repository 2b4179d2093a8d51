# Objects share strings, whole and by their ends, so those of an edited object must stay where they are.
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
edit main.c -O2 <<'EOF'
int printf(const char *, ...);
const char *text(void);
double number(void);
int main(void) { printf("%s, %s, %s, %g\n", "shared words", "tail", text(), number() * 1.5); }
EOF
set_text() { edit text.c -O2 <<<"const char *text(void) { return \"$1\"; } double number(void) { return $2; }"; }
link=(cc "${usual_flags[@]}" '-Wl,-O2' text.o main.o)
set_text 'shared words' 1.5
prepares 'shared words, tail, shared words, 2.25'
set_text 'other  words' 2.5
patches 'shared words, tail, other  words, 3.75'
set_text 'a long tail' 1.5
prepares 'shared words, tail, a long tail, 2.25'
set_text 'a long nail' 4
patches 'shared words, tail, a long nail, 6'
