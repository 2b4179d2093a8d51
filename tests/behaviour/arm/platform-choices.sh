# Attributes merge or clash, and options say what the platform's relocations mean.
# tags: freestanding
only_on arm
bare_compile hard.c <<<'float _start(float x) { return x * 2; }'
bare_compile soft.c -mfloat-abi=softfp <<<'float soft(float x) { return x * 2; }'
bare_compile old.s -march=armv5te -mfloat-abi=soft <<<'bx lr'
link_direct exe old.o hard.o
has 'Tag_CPU_arch: v7' readelf -A exe
has 'Version5 EABI, hard-float' readelf -h exe
fails ld -o exe hard.o soft.o
says soft.o 'VFP register arguments'
bare_compile micro.c -march=armv7-m -mfloat-abi=soft <<<'void micro(void) {}'
fails ld -o exe soft.o micro.o
says micro.o profile

bare_compile words.s <<<'.globl _start; _start: .word far(target1), far(target2); .reloc ., R_ARM_V4BX; bx r3'
words() {
    ld -o out words.o -Ttext=0x1000 --defsym far=0x3000 --oformat=binary "$@"
    od -An -tx4 -N12 out | xargs
}
same '00003000 00001ffc e12fff13' "$(words --target2=rel)"
same '00002000 00003000 e1a0f003' "$(words --target1-rel --target2=abs --fix-v4bx)"
same "$(words --target2=rel)" "$(words --target2=rel --target1-rel --target1-abs)"
link_direct linux words.o --defsym far=0x3000
has ' \.got ' readelf -S linux
"$LINKER" -m armelf -o bare words.o --defsym far=0x3000
lacks ' \.got ' readelf -S bare
