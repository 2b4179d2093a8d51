# Makes, in the current folder, the files that the fuzz targets link their inputs with.
cat >main.c <<'END'
extern int value(void), other(void), _start(void), variable;
__attribute__((weak)) int zeros[8], *address = &variable;
int main(void) { return value() + other() + "text"[zeros[0]] + EDIT; }
int _start(void) { return main(); }
END
clang-22 -c -g -fPIC -ffunction-sections -DEDIT=0 main.c -o main.o
clang-22 -c -g -fPIC -ffunction-sections '-DEDIT=_start() + "more text"[variable]' main.c -o edited.o
clang-22 -c -g -fPIC -x c - -o other.o <<<'int variable, main(void); int other(void) { return main(); } int value(void) { return 1; }'
clang-22 -c --target=x86_64-w64-mingw32 -DEDIT=0 main.c -o main.obj
clang-22 -c --target=arm64-apple-macos13 -DEDIT=0 main.c -o arm64.o
mkdir -p relink
