only_on x86_64
compile fixed.c -fno-PIE <<<'int variable; int *address(void) { return &variable; } int main(void) {}'
for kind in -shared -pie; do
    fails cc -o out "$kind" fixed.o
    says fixed.o R_X86_64_32 variable -fPI
done
compile direct.c -fPIE <<<'int variable; int read_it(void) { return variable; }'
fails cc -o out -shared direct.o
says direct.o R_X86_64_PC32 variable -fPIC
