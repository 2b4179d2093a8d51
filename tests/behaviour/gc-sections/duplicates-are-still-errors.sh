compile_hello
compile one.c -fPIE -ffunction-sections <<<'void unused(void) {}'
cp one.o two.o
fails cc -o exe hello.o one.o two.o -Wl,--gc-sections
says unused one.o two.o
