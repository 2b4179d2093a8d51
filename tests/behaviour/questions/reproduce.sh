# The archive replays the link to the same bytes after the originals are gone.
veld_only
long=$(printf 'long-%.0s' {1..30})
mkdir -p "work/$long" 'work/a "b"' work/build elsewhere
cd work || exit
compile_value_printer
compile member.c -fPIE <<<'int base(void); int value(void) { return base() + 2; }'
mv member.o "$long"
ar rcsT 'a "b"/libthin.a' "$long/member.o"
shared libbase.so <<<'int base(void) { return 40; }'
echo "INPUT(\"$PWD/libbase.so\")" >libscript.so
echo '{ local: *; };' >exports
echo '../main.o --version-script=../exports' >arguments
cd build || exit
LD_RUN_PATH=/from/environment link_c ../out -Wl,@../arguments '../a "b"/libthin.a' -L.. -lscript -Wl,-Map,"$PWD/out.map" \
    -Wl,--reproduce=../../saved.tar
cd ../.. || exit
mv work/out work/libbase.so .
rm -r work

tar -C elsewhere -xf saved.tar
has 'veld' cat elsewhere/saved/version.txt
has --replay cat elsewhere/saved/response.txt
(cd elsewhere/saved && "$LINKER" @response.txt)
same_bytes out elsewhere/saved/out
prints 42 elsewhere/saved/out
same 'out out.map response.txt root version.txt' "$(cd elsewhere/saved && echo *)"

# So does a link that fails, even for want of an input.
compile lonely.c <<<'void absent(void); void _start(void) { absent(); }'
fails ld lonely.o -lnone --repro -o failed
mv messages expected
tar -xf failed.repro.tar
(cd failed.repro && fails "$LINKER" @response.txt && same_bytes ../expected messages)

cp lonely.o kept.o
fails ld lonely.o --reproduce=./lonely.o
same_bytes kept.o lonely.o
fails ld lonely.o --reproduce=/dev/full
says 'cannot write /dev/full'
