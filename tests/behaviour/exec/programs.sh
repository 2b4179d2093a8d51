# veld exec runs objects as the linked program would run, and writes nothing.
veld_only
only_on x86_64
archive libvalue.a <<<'int value(void) { return 7; }'
mkdir libs
shared libs/libinner.so <<<'int inner = 30;'
shared libs/libouter.so -Llibs -linner <<<'extern int inner; __thread int theirs = 5; int outer(void) { return inner + theirs; }'
cat >main.c <<'END'
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
extern int value(void), outer(void), absent(void) __attribute__((weak));
extern __thread int theirs;
extern char **environ;
static __thread int ours = 3;
static void *in_thread(void *unused) { return (void *)(long)(ours + theirs); }
static void at_exit(void) { puts("atexit"); }
__attribute__((constructor)) static void before(int argc, char **argv) { printf("before %s\n", argv[argc - 1]); }
__attribute__((destructor)) static void after(void) { puts("after"); }
__attribute__((target_clones("sse4.2", "default"))) static int cloned(int x) { return __builtin_popcount(x); }
int (*compare)(const char *, const char *) = strcmp;
int main(int argc, char **argv, char **envp) {
    pthread_t thread;
    void *fresh;
    ours++, theirs++;
    pthread_create(&thread, 0, in_thread, 0), pthread_join(thread, &fresh);
    atexit(at_exit);
    volatile __int128 wide = (__int128)argc << 70;
    fprintf(stdout, "%d [%s] %s %g %d %d %d %ld %d %d %d\n", argc, argv[1], getenv("WORD"), cbrt(argc * 9), value(), outer(), ours,
            (long)fresh, cloned(argc), (int)(wide / (wide / argc)), envp == environ && !absent && compare == strcmp);
    return 5;
}
END
expected=$'before --help\n3 [@two words] yes 3 7 36 4 8 2 3 1\natexit\nafter'
for flags in -fPIE '-fPIC -O2' '-fno-pic -O2' '-fno-pic -mcmodel=large' '-fPIE -O2 -fno-plt -ffunction-sections -g'; do
    # shellcheck disable=SC2086 # The flags are several words.
    recompile main.c main.o $flags
    files=$(ls -A . libs) status=0
    output=$(WORD=yes "$LINKER" exec main.o libvalue.a -lm -Llibs -louter -linner -- '@two words' --help) || status=$?
    same "$expected 5 $files" "$output $status $(ls -A . libs)"
done

# More thread-local storage than glibc has room for, which leaves no trace in the environment.
compile large.c -fPIE <<'END'
int puts(const char *);
__thread char large[100000] = {[99999] = 3};
int main(int argc, char **argv, char **envp) { while (*envp) puts(*envp++); return large[99999] - argc; }
END
prints A=b env -i A=b "$LINKER" exec large.o -- one two
prints GLIBC_TUNABLES=glibc.malloc.check=0 env -i GLIBC_TUNABLES=glibc.malloc.check=0 "$LINKER" exec large.o -- one two

compile other.c <<<'int puts(const char *); int begin(int argc, char **argv) { return puts(argv[0]) < 0; }'
prints other.o "$LINKER" exec --entry begin other.o
ar rcs libmain.a main.o
has '^3 \[a\]' bash -c "'$LINKER' exec libmain.a libvalue.a -lm libs/libouter.so libs/libinner.so -- a b || true"
has 'veld exec main.o' "$LINKER" exec --help
