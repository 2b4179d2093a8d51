# Past 65,280 sections, counts and symbol indices move to their extended forms.
# tags: threaded slow
awk 'BEGIN {
    for (i = 0; i < 66000; i++)
        printf ".section .data.%d,\"aw\"\n.balign 4\n.globl v%d\n.type v%d,%%object\nv%d: .long %d\n", i, i, i, i, i
    print ".section .data.last,\"aw\"\n.balign 8\n.globl last\nlast: .dc.a local, v65521"
    print ".section .data.local,\"aw\"\nlocal: .long 7"
}' | compile many.s
compile main.c -fPIE <<'EOF'
int printf(const char *, ...);
extern int v0, v65280, v65999, *last[2];
int main(void) { printf("%d %d %d %d %d\n", v0, v65280, v65999, *last[0], *last[1]); }
EOF
for gc in --no-gc-sections --gc-sections; do
    link_c exe main.o many.o "-Wl,$gc"
    prints '0 65280 65999 7 65521' ./exe
done
