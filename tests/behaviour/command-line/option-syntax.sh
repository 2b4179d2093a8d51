# Every spelling of an option gives the same file.
compile part.c -fPIC <<<'int value(void); int part(void) { return value(); }'
mkdir lib
archive lib/libvalue.a <<<'int value(void) { return 42; }'
link_direct expected --shared --soname=name -z now part.o -Llib -lvalue
has 'SONAME.*\[name\]' readelf -d expected
while read -ra words; do
    rm -f out
    ld "${words[@]}"
    same_bytes expected out
done <<'EOF'
-o out -shared -soname name -znow part.o -L lib -l value
-oout -Bshareable -soname=name -z now part.o --library-path=lib --library=value
--output=out -shared -h name -z now part.o --library-path lib --library value
--output out -shared -hname -z now part.o -l:libvalue.a -Llib
EOF
