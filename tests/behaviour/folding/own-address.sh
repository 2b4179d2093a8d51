# --icf=safe keeps apart functions that take their own addresses, even where that leaves no relocation.
# tags: freestanding
not_with bfd "does not fold"
only_on x86_64 aarch64 riscv64 riscv32
case $TARGET in
x86_64) take='lea 1b(%rip), %rax' ;;
aarch64) take='adr x0, 1b' ;;
*) take='.option norelax; lla a0, 1b' ;;
esac
for name in self_1 self_2 plain_1 plain_2; do
    echo ".section .text.$name, \"ax\"; .balign 4; .globl $name; .type $name, %function; $name: 1:"
    if [[ $name == self* ]]; then echo "$take"; fi
    echo ret
done >functions.txt
cat >value.txt <<'END'
void *self_1(void), *self_2(void), plain_1(void), plain_2(void);
int value(void) { plain_1(); plain_2(); return self_1() == self_2(); }
END
if on_target x86_64; then
    compile=compile link=link_c start=main.o zero='' pass=-Wl,
    compile_value_printer
else
    compile=bare_compile link=link_direct start=report.o zero=0 pass=''
    bare_compile_reporter
fi
$compile functions.s <functions.txt
$compile value.c <value.txt
$link exe "$start" value.o functions.o "$pass--icf=all"
prints "${zero}1" ./exe
$link exe "$start" value.o functions.o "$pass--icf=safe"
prints "${zero}0" ./exe
if linker_is veld; then same "$(address_of exe plain_1)" "$(address_of exe plain_2)"; fi
