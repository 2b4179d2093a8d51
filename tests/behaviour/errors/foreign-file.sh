compile_start
printf '\x89PNG\r\n\x1a\n\0\0\0\rIHDR' >picture.o
echo 'int main(void) { return 0; }' >source.o
link_direct program start.o
for file in picture.o source.o program; do
    fails ld -o exe start.o "$file"
    says "$file"
done

only_on x86_64
compile other.c -m32 <<<'int other;'
fails ld -o exe start.o other.o
says other.o incompatible
absent exe
