compile_start
compile loaded.s <<<$'.section .mystery, "a", %0x80000001\n.byte 1'
fails ld -o exe start.o loaded.o
veld_says .mystery 0x80000001
not_with lld "refuses these too"
compile unloaded.s <<<$'.section .mystery, "", %0x80000001\n.byte 1'
link_direct exe start.o unloaded.o
