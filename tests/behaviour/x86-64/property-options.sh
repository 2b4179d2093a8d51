only_on x86_64
veld_only
compile start.c -fcf-protection=full <<<'void _start(void) { for (;;); }'
compile branch.c -fcf-protection=branch -mneeded -march=x86-64-v2 -Wa,-mx86-used-note=yes <<<'double branch(double x) { return x + 1; }'
compile none.c -fcf-protection=none <<<'void none(void) {}'

# marks REGEX ARG...
marks() {
    link_direct exe start.o none.o "${@:2}"
    has "$1" readelf -n exe
}
marks 'feature: IBT$' -z ibt
marks 'feature: SHSTK$' -z shstk
marks 'feature: LAM_U48, LAM_U57$' -z lam-u48
marks 'feature: LAM_U57$' -z lam-u57
marks 'needed: x86-64-baseline, x86-64-v4' -z x86-64-baseline -z x86-64-v4
marks 'needed: x86-64-v2, x86-64-v3' -z x86-64-v2 -z x86-64-v3
marks 'memory seal|type 0x3 ' -z memory-seal
marks 'indirect external access' -z indirect-extern-access
link_direct exe start.o none.o -z memory-seal -z nomemory-seal
silently readelf -n exe
ld -r -o indirect.o start.o -z indirect-extern-access
link_direct exe indirect.o
has 'indirect external' readelf -n exe
link_direct exe indirect.o -z noindirect-extern-access
lacks 'indirect external' readelf -n exe

succeeds ld -o exe start.o none.o branch.o -z force-ibt
same 'veld: warning: none.o: missing IBT property' "$(<messages)"
has 'feature: IBT' readelf -n exe
succeeds ld -o exe start.o none.o branch.o -z cet-report=warning
says 'none.o: missing IBT' 'none.o: missing SHSTK' 'branch.o: missing SHSTK'
same 3 "$(wc -l <messages)"
fails ld -o exe start.o branch.o -z cet-report=error
silently ld -o exe start.o -z cet-report=error
silently ld -o exe start.o none.o -z cet-report=error -z cet-report=none

for mask in 48 57; do
    has "start.o: missing LAM_U$mask" ld -o exe start.o -z lam-report=warning
    succeeds ld -o exe start.o -z "lam-u$mask-report=warning"
    same "veld: warning: start.o: missing LAM_U$mask property" "$(<messages)"
done
fails ld -o exe start.o -z lam-report=error
fails ld -o exe start.o -z lam-u48-report=error
fails ld -o exe start.o -z lam-u57-report=error

has 'branch.o: x86 ISA needed: .*x86-64-v2' ld -o exe start.o branch.o -z isa-level-report=all
has 'branch.o: x86 ISA used: x86-64-baseline' ld -o exe start.o branch.o -z isa-level-report=used
lacks used ld -o exe start.o branch.o -z isa-level-report=needed
silently ld -o exe start.o branch.o -z isa-level-report=all -z isa-level-report=none
