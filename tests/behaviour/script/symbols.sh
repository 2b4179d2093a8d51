compile main.c -fPIE <<'EOF'
int printf(const char *, ...);
extern char wanted[], chained[], begin[], finish[];
int own = 3, pair[2] = {4, 5};
extern int second;
__attribute__((section("bytes"))) char six[6] = {1};
int main(void) { printf("%d %d %d %d\n", own, second, (int)(finish - begin), (int)(chained - wanted)); }
EOF
cat >symbols.ld <<'EOF'
SECTIONS {
  bytes : { PROVIDE_HIDDEN(begin = .); *(bytes) }
  finish = .;
  PROVIDE(own = 0);
  PROVIDE(unwanted = nowhere);
  PROVIDE(chained = middle + 1);
  PROVIDE(middle = wanted + 1);
  PROVIDE(wanted = ADDR(bytes));
  HIDDEN(second = pair + 4);
} INSERT AFTER .data;
EOF
prints_in_every_kind '3 5 6 2' link_c main.o -T symbols.ld
lacks unwanted nm exe-pie
