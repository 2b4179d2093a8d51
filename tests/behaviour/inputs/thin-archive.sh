# Members are found relative to the archive, not to the working folder.
# tags: threaded
mkdir -p lib/objects
compile_value_printer
compile lib/objects/value.c -fPIE <<<'int other(void); int value(void) { return other() + 2; }'
compile other.c -fPIE <<<'int other(void) { return 40; }'
other=$PWD/other.o
(cd lib && ar rcsT libvalue.a objects/value.o "$other")
link_c exe main.o -Llib -lvalue
prints 42 ./exe

rm lib/objects/value.o
fails cc -o exe main.o -Llib -lvalue
says libvalue.a
veld_says value.o
