# What veld exec cannot run gets an error, and none of it runs.
veld_only
only_on x86_64
compile_value_printer
fails "$LINKER" exec main.o
says 'undefined symbol: value' 'main.o:(main)'
compile cosine.c -fno-builtin <<<'double cos(double); int main(int count, char **words) { return cos(count); }'
# A sanitizer brings libm into the process.
if ! is_sanitized; then
    fails "$LINKER" exec cosine.o
    says 'add -lm, which defines it'
fi
"$LINKER" exec cosine.o -lm
fails "$LINKER" exec
says 'no input files'
fails "$LINKER" exec main.o --shared -lnowhere
says 'unknown option: --shared'
fails "$LINKER" exec main.o -lnowhere
says 'cannot find -lnowhere'
compile library.c <<<'int puts(const char *); __attribute__((constructor)) void early(void) { puts("ran"); }'
fails "$LINKER" exec library.o
says 'undefined symbol: main'
lacks '^ran' cat messages
head -c 200 main.o >cut.o
fails "$LINKER" exec cut.o
says 'cut.o: truncated'
recompile main.c main32.o -m32
fails "$LINKER" exec main32.o
says 'main32.o is incompatible'
compile nested.s <<<'.globl main; main: ret'
as --execstack nested.s -o nested.o
fails "$LINKER" exec nested.o
says 'nested.o: cannot be loaded: it needs an executable stack'
compile absolute.c -fno-pic <<<'extern char **environ; void *volatile place; int main(void) { place = &environ; }'
fails "$LINKER" exec absolute.o
says 'cannot reach its address in this process; recompile with -fPIC'

# Code for an executable needs its thread-locals at a fixed offset, which glibc cannot give at any alignment.
compile aligned.c -fPIE <<<'__thread _Alignas(4096) char aligned; int main(void) { return aligned; }'
fails "$LINKER" exec aligned.o
says 'cannot set up thread-local storage' 'recompile with -fPIC'
recompile aligned.c aligned.o -fPIC
"$LINKER" exec aligned.o

# Under another name the word is a file's.
cp main.o exec
fails "$LINKER_DIR/ld" exec
says 'undefined symbol: value'
