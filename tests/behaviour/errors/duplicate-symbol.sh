compile one.cc -fPIE <<<'int twice(char) { return 1; } int main() {}'
compile two.cc -fPIE <<<'int twice(char) { return 2; }'
fails cc -o exe one.o two.o
says 'twice(char)' one.o two.o
veld_says 'error: duplicate symbol: twice(char)' 'one.o:(twice(char))' 'two.o:(twice(char))'
absent exe
