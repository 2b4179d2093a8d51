# --bundle makes a folder that still runs once it is moved and its libraries' sources are gone.
veld_only
mkdir libs private out
shared private/libdeep.so.2 <<<'int deep(void) { return 4; }'
shared libs/libplain.so <<<'int plain(void) { return 1; }'
# A run path of its own keeps a library from using the program's.
shared libs/libvalue.so.1 private/libdeep.so.2 -Llibs -lplain -lm -Xlinker -rpath -Xlinker "$PWD/private" <<<'int deep(void), plain(void); int value(void) { return deep() + plain(); }'
mv libs/libvalue.so.1 libs/libvalue.so.1.2.3
ln -s libvalue.so.1.2.3 libs/libvalue.so
shared libs/libunused.so <<<'int unused;'
compile_value_printer

for _ in first again; do
    veld_link --bundle main.o -Llibs -lvalue -lunused -lm -o out/app
done
same 'app libdeep.so.2 libplain.so libvalue.so.1' "$(cd out && echo *)"
# shellcheck disable=SC2016 # The loader expands it.
has 'rpath: \[\$ORIGIN\]' readelf -d out/app

compile nameless.c -fPIC <<<'int value(void) { return 1; }'
link_c libs/libnameless.so -shared nameless.o
fails veld_link --bundle main.o libs/libnameless.so -o refused
says 'cannot bundle libs/libnameless.so' 'no soname'
absent refused
# A library may name one with no soname by -l.
mkdir second
shared libs/libouter.so -Wl,--no-as-needed -Llibs -lnameless -Wl,-rpath,/nowhere <<<'int value(void); int outer(void) { return value(); }'
compile caller.c -fPIE <<<'int outer(void); int main(void) { return outer() - 1; }'
veld_link --bundle caller.o -Llibs -louter -o second/app
LD_LIBRARY_PATH='' prints '' second/app
fails veld_link --bundle --static main.o -Llibs -lvalue
says '--bundle needs an output that can use shared libraries'
rm -r private
fails veld_link --bundle main.o -Llibs -lvalue -o libs/refused
says 'cannot bundle libdeep.so.2, which libs/libvalue.so needs'
absent libs/refused

rm -r libs
mv out 'moved elsewhere'
LD_LIBRARY_PATH='' prints 5 './moved elsewhere/app'
