# Inputs are found by -L, -F, -syslibroot, -filelist, response files and objects' own linker options.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

macho_value_printer
mkdir -p first second 'with space' root/Library/Frameworks/Kit.framework
macho_compile one.c <<<'int value(void) { return 1; }'
macho_archive first/libvalue.a one.o
macho_dylib second/libvalue.dylib <<<'int value(void) { return 2; }'
cp first/libvalue.a second
links_and_prints 1 main.o -Lfirst -Lsecond -lvalue
links_and_prints 2 main.o -Lsecond -Lfirst -lvalue
links_and_prints 2 main.o -Lfirst -Lsecond -lvalue -search_dylibs_first

kit=/Library/Frameworks/Kit.framework/Kit
macho_compile kit.c <<<'int value(void) { return 3; }'
macho_link "root$kit" -dylib kit.o -install_name $kit
links_and_prints 3 main.o -F root/Library/Frameworks -framework Kit
links_and_prints 3 main.o -syslibroot "$PWD/root" -F /Library/Frameworks -weak_framework Kit
has "weak $kit" macho_show exe libraries

cp main.o one.o 'with space'
printf 'main.o\none.o\n' >list
REFERENCES=ld64 links_and_prints 1 -filelist 'list,with space'
echo "'with space/main.o' one.o" >arguments
links_and_prints 1 @arguments

macho_compile wants-library.s <<<'.linker_option "-lvalue"'
macho_compile wants-framework.s <<<'.linker_option "-framework", "Kit"'
# ld64.lld drops the unwind entries of such a library.
MACHO_IGNORE=lld:unwind links_and_prints 1 main.o wants-library.o -Lfirst
links_and_prints 3 main.o wants-framework.o -F root/Library/Frameworks

refuses absent main.o -labsent
refuses Absent main.o -framework Absent

veld_only
# What an object asks for is left out if nothing uses it, and may be missing.
macho_link exe main.o one.o wants-framework.o -F root/Library/Frameworks
lacks Kit otool --dylibs-used exe
ld64 -o exe main.o one.o wants-framework.o
printf '\xef\xbb\xbfmain.o\r\n\r\none.o\r\n' >list
REFERENCES='' links_and_prints 1 -filelist list
