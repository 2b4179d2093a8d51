# Options that Xcode, GCC, Homebrew and hand-written makefiles pass, and how some of them meet libraries.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

veld_only
REFERENCES=ld64
macho_hello
links_and_prints hello hello.o -read_only_relocs suppress -no_weak_imports -add_ast_path 'Café Kit.swiftmodule'
has "\(N_AST +\).*'Café Kit.swiftmodule'" dsymutil-22 -s exe
ld64 -o exe hello.o -S -add_ast_path Kit.swiftmodule
lacks N_AST dsymutil-22 -s exe
succeeds ld64 -o other -final_output exe hello.o -seg1addr 0x200000000
says 'no effect'
same_bytes exe other

macho_compile weak.c <<<'__attribute__((weak_import)) int getchar(void); int (*maybe)(void) = getchar;'
refuses _getchar hello.o weak.o -U _getchar -no_weak_imports
macho_compile strong.c <<<'int getchar(void); int (*surely)(void) = getchar;'
macho_link exe hello.o weak.o strong.o -U _getchar -weak_reference_mismatches non-weak -commons ignore_dylibs
lacks 'weak external _getchar' llvm-nm-22 -m exe
refuses 'only non-weak' hello.o -weak_reference_mismatches weak

# Of the two options, only -all_load reaches an archive that an object asks for.
macho_compile class.m <<'END'
__attribute__((objc_root_class)) @interface Spare @end
@implementation Spare
+ (SEL)name { return @selector(name); }
@end
END
macho_archive libspare.a class.o
macho_compile asks.s <<<'.linker_option "-lspare"'
macho_link exe hello.o asks.o -L. -lobjc -ObjC
lacks Spare llvm-nm-22 exe
macho_link exe hello.o asks.o -L. -lobjc -all_load -const_selrefs
has Spare llvm-nm-22 exe
has __DATA_CONST,__objc_selrefs macho_show exe sections

# -r passes over a dylib, which then keeps no archive from being searched.
macho_value_printer
macho_dylib libvalue.dylib <<<'int value(void) { return 1; }'
macho_archive libmembers.a libvalue.o
succeeds ld64 -r -o joined.o main.o -L. -lvalue -lmembers -lSystem
says 'ignoring ./libvalue.dylib'
links_and_prints 1 joined.o

ARCH=x86_64
macho_hello
links_and_prints hello hello.o -keep_dwarf_unwind
has FDE llvm-dwarfdump-22 --eh-frame exe
has '_main: compact' macho_show exe unwind
refuses -no_pie hello.o -no_pie -image_base 0x200000000
