# libtool and qmake pass a long list of objects as a linker script.
only_on x86_64
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
not_with lld "reads no scripts for MinGW"
compile_value_printer
compile value.c <<<'int part(void); int value(void) { return part() + 1; }'
archive libpart.a <<<'int part(void) { return 6; }'
mkdir .libs 'dossier été'
mv value.o .libs
printf '%s\n' 'INPUT (' .libs/value.o libpart.a ')' >.libs/libvalue.la.lnkscript
link_c value.dll -shared .libs/libvalue.la.lnkscript
links_and_prints 7 main.o value.dll

mv libpart.a 'dossier été'
printf '%s\r\n' 'INPUT(' ./main.o '"./.libs/value.o"' ');' >object_script
echo 'GROUP(-lpart)' >libindirect.a
links_and_prints 7 object_script -L. '-Ldossier été' -lindirect

veld_only
link_c a.exe object_script -L. '-Ldossier été' -lindirect -Wl,--dependency-file=a.d
for file in object_script libindirect.a value.o; do has "$file:\$" cat a.d; done
echo 'INPUT(libpart.a circle)' >circle
links_and_prints 7 object_script '-Ldossier été' circle
refuses 'libpart.a, named in circle' cc object_script circle
for command in 'ENTRY(value)' 'x = 1;' 'SECTIONS { }' 'SEARCH_DIR(.)' 'STARTUP(main.o)' 'EXTERN(value)'; do
    echo "$command" >other
    refuses 'other: in a Windows link' ld main.o other
done
