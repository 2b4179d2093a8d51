# Damaged objects, archives, dylibs, stubs and universal files never crash the linker.
# tags: slow
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

veld_only
damage_one() { DAMAGE_CASES=${DAMAGE_CASES-60} "$PYTHON" "$ROOT/tests/behaviour/errors/damage.py" "$file" "$LINKER" -flavor darwin "$@"; }

check() {
    macho_value_printer
    macho_compile value.cc -g <<'END'
thread_local int local = 1;
inline int &counter() { static int value; return value; }
const char *words[] = {"one", "two"};
__attribute__((constructor)) static void start() { __asm__(".cfi_escape 0x2e, 0x10"); counter()++; }
extern "C" int value() { try { return puts(words[local]) * 1.234; } catch (int caught) { return caught; } }
END
    macho_archive libvalue.a value.o
    ld64 -o libvalue.dylib -dylib value.o -lc++
    file=value.o with_defaults damage_one main.o -lc++ -dead_strip --icf=all -map map
    file=value.o with_defaults damage_one main.o -lc++
    file=libvalue.dylib with_defaults damage_one main.o
}
on_each_cpu check

cd check-arm64-13.0 || exit
llvm-lipo-22 -create value.o ../check-x86_64-11.0/value.o -segalign arm64 8 -segalign x86_64 8 -output universal.o
macho_compile classes.m -w -g <<'END'
@protocol P @end
@interface Root { void *isa; } @end
@interface Root (A) <P> @property(readonly) int size; @end
@implementation Root + (int)one { return 1; } - (int)two { return 2; } @end
@implementation Root (A) - (int)size { return 3; } + (int)one { return 4; } @end
int one(void) __asm__("_objc_msgSend$one");
int value(void) { return one(); }
END
file=classes.o with_defaults damage_one main.o -lobjc -objc_category_merging -map map
cp "$SDK/usr/lib/libc++.tbd" v4.tbd
llvm-readtapi-22 --filetype=tbd-v5 v4.tbd -o v5.tbd
for file in libvalue.a universal.o; do with_defaults damage_one main.o -lc++; done
for file in v4.tbd v5.tbd; do with_defaults damage_one main.o value.o; done
