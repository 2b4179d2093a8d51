only_on x86_64 x32
veld_only
shared libvalue.so <<<'int first(void) { return 40; } int second(int a, int b) { return a - b; }'
compile value.c -fPIE <<'EOF'
int first(void), second(int, int);
int (*volatile taken)(void);
int value(void) { taken = first; return first() + second(5, 3) + second(0, 0); }
EOF
compile_value_printer
inputs=(main.o value.o libvalue.so)

link_c pads "${inputs[@]}" -Wl,-z,ibtplt
has endbr64 objdump -d -j .plt.sec pads
lacks IBT readelf -n pads
prints 42 ./pads

for binding in lazy now; do
    link_c retpoline "${inputs[@]}" -Wl,-z,retpolineplt -z $binding
    lacks 'jmp +\*' objdump -d -j .plt -j .plt.got retpoline
    prints 42 ./retpoline
done
fails cc -o exe "${inputs[@]}" -Wl,-z,retpolineplt,-z,shstk
says 'cannot be used with'

# Each slot's addend is the address of the jump through that slot.
for form in '' -Wl,-z,ibtplt; do
    link_c marked "${inputs[@]}" -Wl,-z,mark-plt $form
    prints 42 ./marked
    has '(X86_64_PLTENT|70000003)\).*0x10|PLTENT.* 16' readelf -d marked
    read -r slot branch < <(readelf -r marked | awk '/JUMP_SLOT.*second/ { print $1, $NF }')
    has "^ *$branch:.*jmp +\*.*# $(printf %x "0x$slot") " objdump -d marked
done
link_c unmarked "${inputs[@]}" -Wl,-z,mark-plt,-z,nomark-plt
lacks 'X86_64_PLT|70000003' readelf -d unmarked
