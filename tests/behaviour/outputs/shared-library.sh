# Calls and data references go both ways between a program and its library.
shared libvalue.so <<'EOF'
extern int from_program;
int callback(void);
int counter = 100;
int value(void) { return ++counter + from_program + callback(); }
EOF
compile main.c -fPIE <<'EOF'
int printf(const char *, ...), value(void);
extern int counter;
int from_program = 20;
int callback(void) { return 3; }
int main(void) { int sum = value(); printf("%d %d\n", sum, counter); }
EOF
for kind in -pie -no-pie; do
    link_c exe "$kind" main.o -L. -lvalue
    prints '124 101' ./exe
done
lacks INTERP readelf -l libvalue.so
