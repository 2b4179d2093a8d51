# The test loader and the comparer are held to other linkers' outputs, so that they check the format itself.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"
$compares || does_not_apply "it does not run veld"

# The reference that is at hand stands in for the linker under test.
bare_ld64() { if [[ -x $APPLE_LD64 ]]; then "$APPLE_LD64" "$@"; else ld64.lld-22 "$@"; fi; }
REFERENCES=lld

check() {
    macho_dylib libshared.dylib <<'END'
_Thread_local int depth = 7;
int numbers[] = {1, 2, 3};
__attribute__((weak)) int chosen(void) { return 1; }
int chosen_in_library(void) { return chosen(); }
__attribute__((constructor)) static void start(void) { printf("library "); }
END
    macho_compile main.c <<'END'
extern _Thread_local int depth;
extern int numbers[], chosen_in_library(void), not_on_this_system(void) __attribute__((weak_import));
_Thread_local int zero;
int *last = &numbers[2], (*say)(const char *) = puts;
const char *words[] = {"one", "two"};
__attribute__((weak)) int chosen(void) { return 2; }
__attribute__((constructor)) static void start(void) { printf("program "); }
static void *thread(void *unused) { printf("%d %d ", depth++, zero++); return 0; }
int main(int count, char **arguments) {
    long handle;
    depth = zero = 5;
    pthread_create(&handle, 0, thread, 0);
    printf("%d %d %d %d %s %.1f ", depth, *last, chosen_in_library(), !not_on_this_system, words[count - 1], 1.5);
    say(arguments[1]);
}
END
    macho_link exe main.o libshared.dylib
    macho_prints 'library program 7 0 5 3 2 1 two 1.5 end' exe end
}
in_every_setting check
if [[ -x $APPLE_LD64 ]]; then on_each_cpu check arm64e:{11.0,13.0}; fi

# Each check can fail.
cd check-arm64-13.0 || exit
cp exe damaged
printf x | dd of=damaged bs=1 seek=4000 conv=notrunc status=none
fails macho_tool check damaged
says 'page 0 has the wrong hash'
sed -i 's/numbers\[2\]/numbers[1]/' main.c
macho_recompile main.c main.o
ld64 -o exe main.o libshared.dylib
fails macho_tool check exe
says 'only here: _last = _numbers+4 from libshared.dylib' 'only from lld: _last = _numbers+8'
fails macho_run exe end
says 'but from lld it gives'

[[ -x $APPLE_LD64 ]] || missing "Apple's ld64, so the Mach-O tests compare with ld64.lld alone"

# A pointer that is signed for one use faults in another.
ARCH=arm64e
macho_compile forged.c <<'END'
int (*__ptrauth(0, 0, 1234) pointer)(const char *) = puts;
int main(int count, char **arguments) { count > 1 ? (*(int (*volatile *)(const char *))&pointer)("no") : pointer("yes"); }
END
macho_link forged forged.o
macho_prints yes forged
fails macho_run forged wrongly
says 'the program stopped'
