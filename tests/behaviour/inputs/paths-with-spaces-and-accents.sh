folder="dossier d'été (2)"
mkdir "$folder"
compile_value_printer
compile "$folder/première partie.c" -fPIE <<<'int second(void), third(void); int value(void) { return second() + third(); }'
archive "$folder/libdeuxième.a" <<<'int second(void) { return 40; }'
shared "$folder/libtroisième étage.so" <<<'int third(void) { return 2; }'
echo "INPUT(\"$folder/libtroisième étage.so\")" >'mon script.ld'
link_c "$folder/résultat final" main.o "$folder/première partie.o" -L "$folder" -ldeuxième 'mon script.ld' \
    -Wl,-rpath,"$PWD/$folder"
prints 42 "$folder/résultat final"
