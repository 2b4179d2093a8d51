only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
compile_value_printer -g

# Once the program takes an IFUNC's address, the loader must give out the same one.
edit chosen.c <<<'static int one(void) { return 1; } static void *choose(void) { return one; } int chosen(void) __attribute__((ifunc("choose")));'
edit value.c <<<'int chosen(void); void *dlsym(void *, const char *); int value(void) { return dlsym(0, "chosen") ? chosen() : 0; }'
link=(cc -rdynamic main.o value.o chosen.o)
prepares 1
edit value.c <<<'int chosen(void); void *dlsym(void *, const char *), *address = chosen; int value(void) { return 2 * (address == dlsym(0, "chosen")); }'
patches 2

# Only the names in a version script must stay defined, even those that are not exported.
echo '{ global: value; named; local: *; };' >versions
archive libnamed.a <<<'int named;'
edit value.c <<<'__attribute__((visibility("hidden"))) int helper; int value(void) { return 3; }'
link=(cc -shared '-Wl,--version-script=versions,--no-undefined-version,--exclude-libs=ALL' value.o
    '-Wl,--whole-archive' libnamed.a '-Wl,--no-whole-archive')
out=libvalue.so program=./host
link_to libvalue.so
link_c host main.o -L. -lvalue
prepares 3
set_value 4
patches 4
archive libnamed.a <<<'int renamed;'
fails_like_full_link
