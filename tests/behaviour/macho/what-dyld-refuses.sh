# Links that are easy to write in a way that dyld rejects or misreads. tests/macho/validity.py has its rules.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

veld_only
REFERENCES=ld64
macho_hello
succeeds macho_link exe hello.o -rpath /first -rpath /second -rpath /first
says 'second -rpath /first'
same '/first /second' "$(otool --rpaths exe | tail -n +2 | xargs)"

# A name that only an option mentions is not looked up at launch.
MACHO_IGNORE=symbols links_and_prints hello hello.o -u _absent -U _absent
lacks _absent otool --chained-fixups exe
ld64 -o libstale.dylib -dylib hello.o -flat_namespace -undefined suppress -exported_symbol _main -exported_symbol _absent
lacks _absent otool --chained-fixups libstale.dylib

macho_compile alone.c <<<'int main(void) { return 0; }'
succeeds bare_ld64 -platform_version macos 13.0 13.0 alone.o
says -lSystem
fails bare_ld64 -platform_version macos 13.0 15.4 alone.o
says -lSystem
silently bare_ld64 -platform_version macos 13.0 15.4 alone.o -dylib -install_name /usr/lib/system/libpart.dylib
succeeds ld64 alone.o -pagezero_size 0x4000
says 'below 4 GiB'

ARCH=x86_64 MACOS=10.7 REFERENCES=''
macho_hello
succeeds ld64 hello.o
says 10.8
MACOS=10.13
# The strings follow an odd number of indirect symbols.
links_and_prints hello hello.o
has 'nindirectsyms 3$' otool --private-headers exe

# Go's objects name this segment themselves.
macho_compile constant.s <<<$'.section __DATA_CONST,__rodata\n.p2align 3\n.quad _main'
links_and_prints hello hello.o constant.o

# The compiler aligns an array of two pointers to 16 bytes.
macho_compile one.c <<<'__attribute__((constructor)) static void start(void) { printf("1"); }'
macho_compile two.c <<'END'
static void next(void) { printf("2"); }
__attribute__((used, section("__DATA,__mod_init_func,mod_init_funcs"))) static void (*both[])(void) = {next, next};
END
links_and_prints 122hello one.o two.o hello.o
ld64 -r -o joined.o one.o two.o
links_and_prints 122hello joined.o hello.o
macho_compile empty.s <<<$'.mod_init_func\n.globl _no_more\n_no_more:'
MACOS=13.0 links_and_prints 122hello one.o empty.o two.o hello.o
macho_compile walker.s <<'END'
.data
.p2align 3
.quad section$start$__DATA$__mod_init_func
END
silently ld64 hello.o one.o walker.o
MACOS=13.0 succeeds ld64 hello.o one.o walker.o
says __init_offsets
# Nor can code read such a pointer by its name or by a label, unless that code is dead.
macho_compile named.c <<'END'
static void start(void) { printf("3"); }
__attribute__((weak, section("__DATA,__mod_init_func,mod_init_funcs"))) void (*named)(void) = start;
END
cp named.o again.o
macho_compile reader.c <<<'extern void (*named)(void); void again(void) { named(); }'
macho_compile label.s <<<$'.mod_init_func\nLfirst: .quad _main\n.data\n.quad Lfirst'
links_and_prints 3hello named.o again.o reader.o hello.o
MACOS=13.0 refuses __init_offsets named.o reader.o hello.o
MACOS=13.0 refuses __init_offsets label.o hello.o
MACOS=13.0 links_and_prints 3hello named.o again.o reader.o hello.o -dead_strip
MACOS=13.0 REFERENCES=ld64 macho_link libnamed.dylib -dylib named.o
same '' "$(macho_exports libnamed.dylib)"

for i in {1..16}; do printf '.section __S%d,__pointer\n.p2align 3\n.quad _puts\n' "$i"; done | macho_compile segments.s
refuses -fixup_chains hello.o segments.o
links_and_prints hello hello.o segments.o -fixup_chains
