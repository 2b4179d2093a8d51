# --icf folds functions only if their callees, constants and exception tables are equal too.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

linker_is veld || does_not_apply "other linkers fold less"
REFERENCES=''

check() {
    macho_compile main.cc -fno-inline <<'END'
struct First {};
struct Second {};
extern "C" {
void raise_second() { throw Second(); }
int catches_first() { try { raise_second(); } catch (First &) { return 1; } return 0; }
int catches_second() { try { raise_second(); } catch (Second &) { return 1; } return 0; }
int catches_second_too() { try { raise_second(); } catch (Second &) { return 1; } return 0; }
int ping(int), pong(int);
int ping(int n) { return n > optind ? pong(n - 1) * 3 + pong(n - 2) : 1; }
int pong(int n) { return n > optind ? ping(n - 1) * 3 + ping(n - 2) : 1; }
int says_yes() { return puts("yes") + 1; }
int says_no() { return puts("no") + 1; }
}
int main() { says_yes(), says_no(), printf("%d %d", ping(3), pong(3)); }
END
    links_and_prints $'yes\nno\n13 13' main.o -lc++ --icf=all
    same "$(macho_address exe _catches_second)" "$(macho_address exe _catches_second_too)"
    holds "$(macho_address exe _catches_first) != $(macho_address exe _catches_second)"
    same "$(macho_address exe _ping)" "$(macho_address exe _pong)"
    # Without a table of the addresses that matter, all do.
    links_and_prints $'yes\nno\n13 13' main.o -lc++ --icf=safe
    holds "$(macho_address exe _ping) != $(macho_address exe _pong)"
}
on_each_cpu check

# A dylib may compare the addresses of functions that the program replaces.
macho_dylib libhooks.dylib <<'END'
__attribute__((weak)) int one(void) { return 1; }
__attribute__((weak)) int two(void) { return 2; }
int (*volatile hooks[])(void) = {one, two};
int value(void) { return 10 * hooks[0]() + (hooks[0] == hooks[1]); }
END
macho_value_printer
macho_compile hooks.c -faddrsig <<<'int one(void) { return 3; } int two(void) { return 3; }'
links_and_prints 30 main.o hooks.o libhooks.dylib --icf=safe
