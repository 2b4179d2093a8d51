# The linker defines the bounds of sections and the image's base for any reference, even a weak one.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
veld_only
clang_compile main.c <<'END'
__attribute__((section("items"), used)) int first = 1;
extern int __start_items[], __ImageBase;
__attribute__((weak)) extern int __stop_items[], __start_absent[];
int main(void) {
    for (int *item = __start_items; item < __stop_items; item++) printf("%d ", *item);
    printf("%d %.2s", !__start_absent, (char *)&__ImageBase);
}
END
clang_compile more.c <<<'__attribute__((section("items"), used)) int second = 2;'
links_and_prints '1 2 1 MZ' main.o more.o -Wl,--gc-sections

# The only members of a section go with a function that nothing calls. Its bounds must not be another's.
clang_compile gone.s <<END
.section .text\$unused, "xr", discard, unused
.globl unused
unused: ret
.section gone, "dr", associative, unused
.long 1
END
clang_compile count.c <<'END'
extern int __start_gone[], __stop_gone[];
int main(void) { printf("%d", (int)(__stop_gone - __start_gone)); }
END
links_and_prints 1 count.o gone.o more.o
links_and_prints 0 count.o gone.o more.o -Wl,--gc-sections
