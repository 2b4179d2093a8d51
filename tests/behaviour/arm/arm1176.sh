# tags: freestanding
only_on arm
veld_only
bare_compile_reporter -march=armv6 -marm -mfloat-abi=soft
bare_compile value.c -march=armv6 -mthumb -mfloat-abi=soft <<<'int value(void) { return 42; }'
link_direct exe report.o value.o --fix-arm1176 --no-fix-arm1176
has 'blx.*<value>' disassemble exe
link_direct exe report.o value.o --fix-arm1176
lacks 'blx.*<value>' disassemble exe
prints 42 ./exe
