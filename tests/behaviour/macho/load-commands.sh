# Options set the header and the load commands; the UUID and the signature follow the contents.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

macho_hello
macho_compile start.c <<<'int start(void) { puts("start"); return 0; }'
macho_compile table.s <<'END'
.p2align 2
_with_table: ret
.data_region jt32
.long 1, 2
.end_data_region
END
links_and_prints start hello.o start.o table.o -e _start
has 'data _with_table\+4 size 8' macho_show exe code
REFERENCES=ld64 links_and_prints hello hello.o -stack_size 0x100000 -source_version 1.2.3
has 'stack 0x100000' macho_show exe start
links_and_prints hello hello.o -no_fixup_chains
has LC_DYLD_INFO_ONLY otool --private-headers exe
macho_link exe hello.o table.o -no_uuid -no_function_starts -no_data_in_code_info -no_adhoc_codesign
lacks 'LC_(UUID|FUNCTION_STARTS|DATA_IN_CODE|CODE_SIGNATURE)' otool --private-headers exe
macho_link libmarked.dylib -dylib start.o -application_extension -mark_dead_strippable_dylib -umbrella Kit
has 'DEAD_STRIPPABLE_DYLIB.*APP_EXTENSION_SAFE' otool --private-header libmarked.dylib
has 'umbrella Kit' otool --private-headers libmarked.dylib

uuid() { ld64 -o exe "$@" && llvm-dwarfdump-22 --uuid exe; }
first=$(uuid hello.o)
same "$first" "$(uuid hello.o)"
sed -i s/hello/jello/ hello.c
macho_recompile hello.c hello.o
[[ $first != "$(uuid hello.o)" ]] || fail "the UUID does not follow the contents"

# For so old a system, ld64 keeps the word that lazy binding uses in another section.
export MACHO_IGNORE=sections
ARCH=x86_64 MACOS=10.13
macho_hello
REFERENCES=ld64 links_and_prints hello hello.o -no_pie -bind_at_load -pagezero_size 0x10000
has LC_VERSION_MIN_MACOSX otool --private-headers exe
links_and_prints hello hello.o -adhoc_codesign
has LC_CODE_SIGNATURE otool --private-headers exe
