# One link, in which each name stands for one way to resolve a symbol. Its bytes do not depend on threads.
veld_only
# shellcheck source=../../lto-lib.sh
. "$ROOT/tests/lto-lib.sh"

check() {
    ir main.c -fcommon <<'END'
int printf(const char *, ...), inlined(void), calls_back(void), from_member(void), from_plain_member(void);
int in_library(void), alias(void), after_constructor, shared_space[1];
#ifdef __clang__
#define OVERRIDDEN
#else
#define OVERRIDDEN __attribute__((noipa)) // gcc 12 inlines a definition that it is told has lost
#endif
OVERRIDDEN __attribute__((weak)) int overridden(void) { return 6; }
__attribute__((weak)) int first_weak(void) { return 1; }
__attribute__((weak)) int absent(void);
OVERRIDDEN __attribute__((weak)) int replaced(void) { return 5; }
int for_object(void) { return 1; }
int for_library(void) { return 1; }
int for_option(void) { return 1; }
int for_script(void) { return 1; }
int for_nobody(void) { return from_plain_member(); }
int main(void)
{
    printf("%d%d%d%d%d%d", inlined(), calls_back(), from_member(), in_library(), overridden(), first_weak());
    printf("%d%d%d%d\n", !absent, alias(), replaced(), after_constructor);
}
END
    ir other.c <<<'int inlined(void) { return 1; } __attribute__((weak)) int first_weak(void) { return 0; }'
    compile plain.c -fPIC -fcommon <<'END'
int for_object(void), shared_space[100];
int calls_back(void) { return for_object(); }
int overridden(void) { return 1; }
__attribute__((weak)) int first_weak(void) { return 0; }
END
    ir member.c <<<'int from_member(void) { return 1; }'
    ir unused.c <<<'int puts(const char *); int unused; __attribute__((constructor)) static void f(void) { puts("no"); }'
    compile registers.c -fPIC <<'END'
extern int after_constructor;
int from_plain_member(void) { return 1; }
__attribute__((constructor)) static void start(void) { after_constructor = 1; }
END
    ir_archive rcs libmixed.a unused.o registers.o member.o
    shared libback.so <<<'int for_library(void); int in_library(void) { return for_library(); }'
    link=(main.o other.o plain.o libmixed.a libback.so
        '-Wl,-u,for_option,--defsym=alias=for_script,--defsym=replaced=for_script')
    link_ir exe "${link[@]}" -Wl,--threads=1
    prints 1111111111 ./exe
    lacks ' (for_nobody|unused)$' nm exe
    lacks 'call.*<inlined>' objdump -d exe
    has ' T for_option$' nm exe
    has ' 0*190 B shared_space$' nm -S exe
    link_ir again "${link[@]}" -Wl,--threads=3
    same_bytes exe again
}
with_each_compiler check
