# Objects join, leave and change names, and archive members change or become needed.
# tags: slow
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
start_every_kind
make_archive() {
    local folder
    for folder in pic fixed; do (cd "$folder" && rm -f libparts.a && ar rcs libparts.a used.o spare.o); done
}
edit_for_every_kind used.c <<<'int used(void) { return 1; }'
edit_for_every_kind spare.c <<<'static int n; __attribute__((constructor)) static void set(void) { n = 20; } int spare(void) { return n; }'
edit_for_every_kind value.c <<<'int used(void); int value(void) { return used(); }'
make_archive
in_every_kind prepares 1 cc @value.o @libparts.a

edit_for_every_kind used.c <<<'int spare(void); int used(void) { return 2 + spare(); }'
make_archive
in_every_kind patches 22 cc @value.o @libparts.a

edit_for_every_kind added.c <<<'int puts(const char *); __attribute__((constructor)) static void greet(void) { puts("added"); }'
in_every_kind patches $'added\n22' cc @added.o @value.o @libparts.a

edit_for_every_kind renamed.c <<<'int used(void); int value(void) { return used() + 100; }'
rm {pic,fixed}/value.o
in_every_kind patches 122 cc @renamed.o @libparts.a
