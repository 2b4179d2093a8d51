veld_only
needs_glibc "whose libm is empty"
compile main.c -fPIE -fno-builtin <<'END'
double cos(double);
int one(void), two(void), three(void), nowhere(void);
int main(int count, char **words) { return cos(count) + one() + two() + three() + nowhere(); }
END
mkdir lib
shared lib/libboth.so <<<'int one(void) { return 1; } int two(void) { return 2; }'
archive lib/libone.a <<<'int one(void) { return 1; }'
archive lib/three-objects.a <<<'int three(void) { return 3; }'
echo 'GROUP(three-objects.a)' >lib/libscripted.so
# Rubbish on the search path changes nothing.
head -c 100 lib/libboth.so >lib/libtruncated.so
head -c 70 lib/libone.a >lib/libshort.a
echo 'not ( a script' >lib/libtext.so
mkdir lib/libfolder.a

fails cc main.o -Llib
says 'hint: add -lm, which defines it' 'add -lboth, which defines it; it is also in -lone' 'add -lscripted,'
same 5 "$(grep -c '^veld' messages)"
same 4 "$(grep -c hint: messages)"
fails ld -e main -static main.o -Llib
says 'add -lone, which defines it'
lacks both cat messages

# A library that is not on the search path, but beside one that the link names.
fails cc main.o lib/libone.a
says 'add lib/libboth.so, which defines it'

compile new.cc -fPIE <<<'int main() { return *new int(); }'
fails cc new.o
says 'add -lstdc++, which defines it, or link with the C++ compiler'

touch lib/libruntime.so.2
fails ld main.o -Llib -llibboth -lone.a -lscriptde -lruntime -lunheard -static -lboth
says 'did you mean -lboth?' 'did you mean -lone?' 'did you mean -lscripted?' \
    'libruntime.so.2 is in lib, but libruntime.so is not' 'lib/libboth.so exists, but a static link needs libboth.a'
same 5 "$(grep -c hint: messages)"
