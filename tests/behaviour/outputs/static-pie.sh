[[ $(executable_kinds) == *-static-pie* ]] || does_not_apply "the target has no static PIE"
compile main.c -fPIE <<'EOF'
int puts(const char *);
const char *words[] = {"zero", "relocated"};
int main(int argc, char **argv) { puts(words[argc]); }
EOF
link_c exe -static-pie main.o
prints relocated ./exe
has 'Type: +DYN' readelf -h exe
lacks INTERP readelf -l exe
same '' "$(needed_libraries exe)"
