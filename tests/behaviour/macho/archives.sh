# Members load on demand and in any order, or by -all_load, -force_load and -u; -hidden-l exports none.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

macho_value_printer
macho_compile value.c <<<'int helper(void); int value(void) { return helper() + 1; }'
macho_compile a_member_with_a_long_name.c <<<'int helper(void) { return 41; }'
macho_compile rival.c <<<'int helper(void) { return 1; }'
macho_compile extra.c <<<'int extra; __attribute__((constructor)) static void start(void) { printf("extra "); }'
macho_archive libvalue.a extra.o value.o
macho_archive libhelper.a a_member_with_a_long_name.o
macho_archive librival.a rival.o

links_and_prints 42 -L. -lhelper -lrival main.o -lvalue
links_and_prints 2 main.o libvalue.a librival.a libhelper.a
links_and_prints 'extra 42' main.o libvalue.a libhelper.a -all_load
links_and_prints 'extra 42' main.o -force_load libvalue.a libhelper.a librival.a
links_and_prints 'extra 42' main.o libvalue.a libhelper.a -u _extra

llvm-ar-22 --format=gnu rcs libgnu.a extra.o rival.o
REFERENCES=lld links_and_prints 2 main.o value.o libgnu.a

# -ObjC takes the members that have classes or categories, and no others.
macho_compile category.m -w <<<'@interface Root @end @implementation Root @end @implementation Root (More) @end'
macho_archive libcategory.a category.o extra.o
succeeds macho_link exe main.o value.o rival.o libcategory.a -lobjc -ObjC -why_load
veld_says '-ObjC forced load of libcategory.a(category.o)'
lacks _extra llvm-nm-22 exe

macho_link libhiding.dylib -dylib value.o -L. -hidden-lhelper
same _value "$(macho_exports libhiding.dylib)"

# Between an archive and a dylib, the earlier gives the symbol.
macho_link libshared.dylib -dylib rival.o
links_and_prints 2 main.o value.o libshared.dylib libhelper.a
links_and_prints 42 main.o value.o libhelper.a libshared.dylib

succeeds ld64 -o exe main.o libvalue.a libhelper.a -why_load -t
says 'value.o' _helper
