# Response files, scripts, version scripts and dynamic lists mean the same however an editor saved them.
compile parts.c -fPIC <<<'int other(void); int kept(void) { return other(); } int dropped(void) { return 2; }'
archive libother.a <<<'int other(void) { return 1; }'
mkdir clean
printf '%s\n' '-shared -soname libparts.so parts.o' 'inputs.ld' '--version-script versions.map' '--dynamic-list dynamic.list' >clean/args.rsp
printf '%s\n' '/* the rest */' 'GROUP (' ' libother.a' ')' >clean/inputs.ld
printf '%s\n' '# exports' 'V1 {' ' global:' ' kept;' ' other;' ' local: *;' '};' >clean/versions.map
printf '%s\n' '{' ' other;' '};' >clean/dynamic.list
cp clean/* .
link_direct expected.so @args.rsp
same 'kept@@V1 other@@V1' "$(exported_symbols expected.so)"

as_crlf() { sed 's/$/\r/'; }
as_tabs() { tr ' ' '\t'; }
as_blank_lines() { sed 's/.*/\n&  \n/'; }
as_unterminated() { head -c -1; }
as_bom() { printf '\xef\xbb\xbf' && cat; }
forms=(crlf tabs blank_lines unterminated)
if linker_is veld; then forms+=(bom); fi
for form in "${forms[@]}"; do
    for file in clean/*; do "as_$form" <"$file" >"${file#clean/}"; done
    link_direct "$form.so" @args.rsp
    same_bytes expected.so "$form.so"
done

# A no-break space looks like a space, and would otherwise become part of a name.
if linker_is veld; then
    cp clean/* .
    sed 's/ kept/\xc2\xa0kept/' clean/versions.map >versions.map
    fails ld @args.rsp
    says versions.map:4:1 'no-break space'
    : >versions.map
    succeeds ld @args.rsp
    says 'versions.map: the version script is empty'
fi
