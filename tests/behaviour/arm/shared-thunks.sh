# Thousands of branches to one place, spread over five times their reach, all get there through a few thunks.
# tags: freestanding
only_on arm
bare_compile callers.s <<'END'
.syntax unified; .thumb
.macro caller
.section .text.caller\@,"ax"
.thumb_func
caller\@: cmp r0, r0; beq.w count; udf 0
.space \@ * 7919 % 2500 * 2
.section .rodata; .word caller\@
.endm
.section .text.first,"ax"; .globl count; .thumb_func
count: adds r0, 1; bx lr
.section .rodata; .p2align 2; .globl callers; callers:
.rept 2000
caller
.endr
END
bare_compile value.c -fno-pic <<'END'
extern int (*const callers[])(int);
int value(void) { int sum = 0; for (int i = 0; i < 2000; i++) sum = callers[i](sum); return sum - 1958; }
END
bare_compile_reporter
link_direct exe report.o value.o callers.o
prints 42 ./exe
if linker_is veld; then holds "$(llvm-nm-22 exe | grep -c __count_veneer) <= 5"; fi
