# What LTO must keep, hide and refuse, and the options that reach libLTO.
# tags: slow
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

veld_only
export ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0:use_sigaltstack=0
REFERENCES=''
# This is the name that clang passes on any host.
lto=(-lto_library "$(realpath "$(clang-22 -print-resource-dir)/../..")/libLTO.dylib")

macho_compile native.c <<'END'
int replaced(void) { return 100; }
__attribute__((constructor)) static void start(void) { printf("second "); }
END
for kind in full thin; do
    macho_compile main.c -flto=$kind <<'END'
int hidden(void);
extern int common;
__attribute__((weak)) int replaced(void) { return 1; }
__attribute__((constructor)) static void start(void) { printf("first "); }
int main(void) { printf("%d\n", replaced() + hidden() + common); }
END
    macho_compile hidden.c -flto=$kind <<<'int common = 0; __attribute__((noinline)) int hidden(void) { return 20 + common; }'
    macho_archive lib$kind.a hidden.o
    macho_compile user.c <<<'int hidden(void); int user(void) { return hidden(); }'
    links_and_prints 'first second 120' main.o native.o user.o -L. -hidden-l$kind "${lto[@]}" -export_dynamic
    same '_main _replaced _user' "$(macho_exports exe)"
    ld64 -r -o joined.o main.o lib$kind.a "${lto[@]}"
    links_and_prints 'first second 120' joined.o native.o user.o
    refuses 'duplicate symbol' main.o hidden.o -force_load lib$kind.a "${lto[@]}"
    says hidden.o
    mv main.o $kind.o
done

# A mixture is compiled as one, and needs no option to find the library.
links_and_prints 'first 21' thin.o libfull.a -object_path_lto mixed.o
has _main llvm-nm-22 mixed.o
links_and_prints 'first 21' full.o libthin.a "${lto[@]}" -flto-codegen-only
has _hidden macho_exports exe

# A plugin shares the statics of the program's inline functions.
macho_compile statics.cc -flto <<<'inline int &counter() { static int value; return value; } int main() { printf("%d", ++counter()); }'
links_and_prints 1 statics.o "${lto[@]}"
same '__ZZ7countervE5value _main' "$(macho_exports exe)"

# Nothing refers to a category, or to a class that is found by its name.
interface='__attribute__((objc_root_class)) @interface Root @end'
macho_compile class.m -flto <<<"$interface @implementation Root @end"
macho_compile category.m -flto <<<"$interface @implementation Root (More) + (void)more {} @end"
macho_archive libobjects.a class.o category.o hidden.o
ld64 -o exe statics.o libobjects.a -ObjC -lobjc -export_dynamic "${lto[@]}"
has 'Root.More. more' llvm-nm-22 exe
lacks _hidden llvm-nm-22 exe

# The generated code calls a routine that no module named.
ARCH=x86_64
macho_compile divide.c -flto <<<'volatile __int128 big = 84, two = 2; int main(void) { printf("%d", (int)(big / two)); }'
macho_compile routine.c -flto <<<'__int128 __divti3(__int128 a, __int128 b) { return (long)a / (long)b; }'
macho_archive libroutine.a routine.o
links_and_prints 42 divide.o libroutine.a "${lto[@]}" -mllvm -x86-asm-syntax=intel -mcpu penryn
fails ld64 divide.o libroutine.a "${lto[@]}" -mllvm -no-such-option
says no-such-option
succeeds ld64 divide.o libroutine.a "${lto[@]}" --incremental --incremental-explain
says LTO

# Each slice has its own objects, and the second link finds them in the cache.
for ARCH in x86_64 arm64; do
    macho_hello -flto=thin -g
    mv hello.o "$ARCH.o"
done
universal=(x86_64.o arm64.o -arch x86_64 -w "${lto[@]}" -object_path_lto objects -cache_path_lto cache)
links_and_prints hello "${universal[@]}" -prune_interval_lto -1
has "_main" dsymutil-22 --dump-debug-map exe
touch -d '1 day ago' cache/llvmcache-old
ld64 -o again -final_output exe "${universal[@]}" -prune_interval_lto 0 -prune_after_lto 3600 -max_relative_cache_size_lto 90
same_bytes exe again
absent cache/llvmcache-old

refuses absent.so arm64.o -lto_library absent.so
head -c 200 arm64.o >short.o
refuses short.o short.o "${lto[@]}"
refuses x86_64.o arm64.o x86_64.o "${lto[@]}" -arch_errors_fatal
macho_hello -flto --target=arm64-apple-ios16
refuses iOS hello.o "${lto[@]}"
macho_hello -flto --target=aarch64-linux-gnu
refuses linux hello.o "${lto[@]}"
