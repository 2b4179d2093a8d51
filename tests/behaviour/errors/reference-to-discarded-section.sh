# Code outside a group refers to a local part of it, and another object's copy of the group wins.
compile first.s <<<$'.globl _start\n_start:\n.section .data.group,"awG",%progbits,group,comdat\n.long 1'
compile second.s <<<$'.section .data.group,"awG",%progbits,group,comdat\n.long 1\ninside: .long 2\n.data\n.dc.a inside'
fails ld -o exe first.o second.o
says second.o discarded
