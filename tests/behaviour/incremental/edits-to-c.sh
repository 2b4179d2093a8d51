# Functions, data, strings, thread-locals and imports come, go and change size. user.o is never touched.
# tags: slow
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
start_every_kind
edit_for_every_kind user.c <<'EOF'
extern int table[], part(void);
extern _Thread_local int shared_local;
_Thread_local int own_local = 100;
int (*pointer)(void) = part, *inside = &table[1];
int value(void) { return part() + (pointer != part) + *inside + shared_local + own_local; }
EOF
# step CHECK EXPECTED <SOURCE
step() {
    edit_for_every_kind part.c -fno-builtin
    in_every_kind "$1" "$2" cc @part.o @user.o
}

step prepares 111 <<'EOF'
int table[2] = {0, 10};
_Thread_local int shared_local;
int part(void) { return 1; }
EOF

# Everything grows, so what user.o refers to must move.
step patches 122 <<'EOF'
int before[50] = {1}, table[500] = {0, 20};
static int zeros[300];
_Thread_local int shared_local;
static int first(void) { __asm__(".fill 1500, 1, 0x90"); return before[0]; }
int second(void) { return zeros[299]++ + 1; }
int part(void) { __asm__(".fill 700, 1, 0x90"); zeros[299] = 0; return first() + second(); }
EOF

step patches $'new text\n138' <<'EOF'
int puts(const char *), table[2] = {0, 30};
long a64l(const char *);
_Thread_local int shared_local;
static const char *const texts[] = {"new text", "4"};
long (*convert)(const char *) = a64l;
int part(void) { puts(texts[0]); return a64l(texts[1]) + convert("0"); }
EOF

step patches 146 <<'EOF'
int table[2] = {0, 30};
_Thread_local long first_local[8] = {[7] = 4}, zero_local[8];
_Thread_local int shared_local = 7;
static _Thread_local int private_local = 5;
int part(void) { return first_local[7] + zero_local[7] + private_local; }
EOF

step patches 103 <<'EOF'
int table[2];
_Thread_local int shared_local;
int part(void) { return 3; }
EOF
for file in exe-* libvalue.so; do
    [[ $file == *.veld* ]] || lacks ' (second|before|convert|first_local)$' nm "$file"
done
lacks ' (second|before|convert|first_local)$' nm -D libvalue.so exe-pie
