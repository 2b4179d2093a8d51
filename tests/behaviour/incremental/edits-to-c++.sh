# Template instances, static constructors and exception handlers come and go.
# tags: slow
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
start_every_kind
cat >shared.h <<'EOF'
extern "C" int puts(const char *), value();
template <int N> int count() { static int calls; return N + calls++; }
struct Noisy { const char *last; Noisy(const char *first, const char *last) : last(last) { puts(first); } ~Noisy() { puts(last); } };
int part(), give_up(int);
EOF
edit_for_every_kind user.cc <<'EOF'
#include "shared.h"
static Noisy noisy("user", "/user");
int give_up(int code) { throw code; }
int value() { try { return part() + count<10>(); } catch (int code) { return code; } }
EOF
# step CHECK EXPECTED <SOURCE
step() {
    edit_for_every_kind part.cc -include shared.h
    in_every_kind "$1" "$2" cxx @part.o @user.o
}

step prepares $'user\n11\n/user' <<<'int part() { return 1; }'

# part.o comes first, so its constructor does, and a full link takes count<10> from it.
step patches $'part\nuser\n128\n/user\n/part' <<'EOF'
static Noisy noisy("part", "/part");
int part() { try { give_up(7); } catch (long) { return 0; } catch (int code) { return code + count<10>() + count<100>(); } }
EOF

# The exception now passes through the edited function, to the handler of an untouched one.
step patches $'user\nenter\nleave\n9\n/user' <<<'int part() { Noisy guard("enter", "leave"); return give_up(9); }'
