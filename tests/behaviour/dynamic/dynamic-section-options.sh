veld_only
compile value.c -fPIC <<<'int value(void) { return 42; }'
compile_value_printer
link_c libplain.so -shared value.o -Wl,-z,unique,-z,nounique
lacks 'GNU_FLAGS_1|FLAGS_1' readelf -d libplain.so
link_c libvalue.so -shared value.o -Wl,-z,unique,-z,global,-z,globalaudit,-z,loadfltr,-z,nodefaultlib,-z,nodump,-Bgroup
has 'GNU_FLAGS_1.*UNIQUE' readelf -d libvalue.so
for flag in GLOBAL GLOBAUDIT LOADFLTR NODEFLIB NODUMP GROUP; do has "\(FLAGS_1.* $flag\b" readelf -d libvalue.so; done

link_c libspare.so -shared value.o -Wl,--spare-dynamic-tags=3
entry=$(readelf -S libplain.so | awk '/ \.dynamic / { print "0x" $(NF - 4) }')
holds "$(section_field libspare.so .dynamic size) == $(section_field libplain.so .dynamic size) + 3 * $entry"

not_on "ppc64le ppc64" "its loader writes to .dynamic"
link_c exe main.o value.o -Wl,-z,rodynamic
has '\.dynamic .* A ' readelf -S exe
has 'DYNAMIC .* R  ' readelf -l exe
lacks DEBUG readelf -d exe
prints 42 ./exe
