announce() { echo "__attribute__(($1)) static void $2(void) { putchar(*\"$2\"); }"; }
{
    echo 'int putchar(int);'
    announce constructor d
    announce 'constructor(1000)' c
    announce 'constructor(101)' a
    announce destructor x
    announce 'destructor(101)' z
} | compile one.c -fPIE
{
    echo "int putchar(int); int main(void) { putchar('-'); }"
    announce constructor e
    announce 'constructor(200)' b
    announce destructor w
    announce 'destructor(200)' y
} | compile two.c -fPIE
prints_in_every_kind abcde-wxyz link_c one.o two.o -Wl,--gc-sections
