# Constructors and sections between __start_ and __stop_ symbols are in command-line order, with no gaps.
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
edit main.c <<'EOF'
int printf(const char *, ...);
extern const char *__start_words[], *__stop_words[];
int main(void) { for (const char **word = __start_words; word < __stop_words; word++) printf("%s ", *word); }
EOF
cat >add.h <<'EOF'
int printf(const char *, ...);
#define WORD(name) __attribute__((used, retain, section("words"))) static const char *name = #name;
#define RUN(name, when) __attribute__((when)) static void name(void) { printf(#name " "); }
EOF
edit first.c -include add.h <<<'WORD(a)'
edit last.c -include add.h <<<'WORD(z) RUN(late, constructor) RUN(end, destructor)'
link=(cc "${usual_flags[@]}" main.o first.o last.o)
prepares 'late a z end '
edit first.c -include add.h <<<'WORD(a) WORD(b) RUN(early, constructor) RUN(last, destructor)'
patches 'early late a b z end last '
edit last.c -include add.h <<<'WORD(z) RUN(late, constructor) RUN(urgent, constructor(200))'
patches 'urgent early late a b z last '
edit first.c <<<''
patches 'urgent late z '

# Constructors move without their files being read again.
edit last.c -include add.h <<<'RUN(late, constructor)'
edit words.c -include add.h <<<'WORD(w)'
edit vast.c -include add.h <<<'RUN(vast, constructor) __asm__(".section .unread; .space 40 << 20; .text");'
link+=(words.o vast.o)
prepares 'late vast w '
edit first.c -include add.h <<<'RUN(early, constructor)'
patches 'early late vast w '

# One that has a label cannot, and its file joins with its other entries.
edit last.c -include add.h <<<'WORD(z) static void late(void) { printf("late "); } __attribute__((section(".init_array"))) void *label = late;'
edit first.c -include add.h <<<'WORD(a) RUN(early, constructor)'
link=(cc "${usual_flags[@]}" main.o first.o last.o)
prepares 'early late a z '
edit first.c <<<''
patches 'late z '

# At one priority, GCC's spelling of the section's name comes before Clang's.
edit first.c -include add.h <<<'static void clang(void) { printf("clang "); } __attribute__((section(".init_array.200"))) void *label = clang;'
edit last.c -include add.h <<<'WORD(z)'
prepares 'clang z '
edit last.c -include add.h <<<'WORD(z) RUN(gcc, constructor(200))'
patches 'gcc clang z '

# Nor can an entry move alone if code refers to it, though its label was stripped.
edit last.c -include add.h <<'EOF'
WORD(z)
static void check(void), (*volatile entry)(void) __attribute__((section(".init_array"))) = check;
static void check(void) { printf(entry == check ? "same " : "stale "); }
EOF
strip --discard-all last.o
edit first.c <<<''
prepares 'same z '
edit first.c -include add.h <<<'RUN(early, constructor)'
succeeds relink
noted "$PATCHED"
prints 'early same z ' ./exe
