only_on x86_64
compile use.s <<<$'.globl _start\n_start: .quad _start'
printf '\xc8' | dd of=use.o bs=1 seek=$(($(section_field use.o .rela.text offset) + 8)) conv=notrunc status=none
fails ld -o exe use.o
says use.o relocation
absent exe
