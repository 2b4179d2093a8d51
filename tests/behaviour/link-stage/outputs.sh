# veld link makes every kind of output with no other program in reach.
veld_only
compile main.c -fPIE -ffunction-sections -g <<'END'
#include <math.h>
#include <stdio.h>
int value(void);
int unused(void) { return 1; }
__attribute__((destructor)) static void after(void) { puts("after"); }
int main(int argc, char **argv) { printf("%g %d ", cbrt(8 * argc), __builtin_popcountll(value())); }
END
compile value.c -fPIC <<<'int value(void) { return 7; }'
for kind in $(executable_kinds); do
    kind=-$kind
    silently veld_link "$kind" main.o value.o -lm -o "app$kind"
    assert_linker "app$kind"
    prints '2 3 after' "./app$kind"
done
veld_link main.o value.o -l m
same_bytes a.out app--pie
# The objects say what the target is, but for its C library.
if has_glibc; then
    "$LINKER" link ${TARGET_SYSROOT:+--sysroot "$TARGET_SYSROOT"} main.o value.o -lm -o inferred
    same_bytes inferred app--pie
fi
has 'Type: +DYN' readelf -h app--pie
has 'Type: +EXEC' readelf -h app--no-pie
lacks 'INTERP|DYNAMIC' readelf -l app--static
lacks ' unused$' nm app--pie
veld_link main.o value.o -lm --link-arg --no-gc-sections --output=kept
has ' unused$' nm kept
veld_link main.o value.o -lm --strip -o stripped
lacks 'symtab|debug' readelf -S stripped

fails veld_link --shared main.o -lm -o libopen.so
says 'undefined symbol: value'
veld_link --shared --allow-undefined-symbols main.o -lm -o libopen.so
veld_link --shared value.o --link-arg=-soname --link-arg libvalue.so -o libvalue.so
veld_link main.o -L . -lvalue -lm -o dynamic
prints '2 3 after' ./dynamic
veld_link --relocatable main.o value.o -o both.o
veld_link both.o -lm -o joined
prints '2 3 after' ./joined

# A word for the linker keeps its place among the inputs.
archive libextra.a <<<'int puts(const char *); __attribute__((constructor)) static void extra(void) { puts("extra"); }'
veld_link main.o value.o --link-arg --whole-archive libextra.a --link-arg --no-whole-archive -lm -o whole
prints $'extra\n2 3 after' ./whole

echo 'SECTIONS { .mine : { marker = .; LONG(1) } } INSERT AFTER .data;' >'my script.ld'
command=$(veld_link --verbose main.o value.o -lm --script 'my script.ld' -o "it's scripted")
has ' marker$' nm "it's scripted"
mv "it's scripted" first
# shellcheck disable=SC2317,SC2329 # The printed command calls it.
veld() { "$LINKER" "$@"; }
eval "$command"
same_bytes first "it's scripted"

compile throws.cc -fPIE <<'END'
extern "C" int puts(const char *);
int main() { try { throw new int(1); } catch (int *) { puts("caught"); } }
END
for kind in --pie --static; do
    veld_link --cxx $kind throws.o -o throws
    prints caught ./throws
done

compile own_start.c -fPIE <<<'void exit(int); int puts(const char *); void _start(void) { exit(0); }'
veld_link --nocrt own_start.o -o own_start
prints '' ./own_start
fails veld_link --nocrt --nolibc own_start.o
says 'undefined symbol: exit'
has 'veld link main.o' veld_link --help
