# Descriptors in Arm and Thumb code: called through a thunk in a library, and rewritten in an executable.
only_on arm
cat >access.c <<'EOF'
extern __thread int external;
static __thread int first = 10, second;
int NAME(void) { return ++external + ++first + ++second; }
EOF
compile main.c -fPIE <<'EOF'
int printf(const char *, ...), in_arm(void), in_thumb(void);
int main(void) { int a = in_arm(), b = in_thumb(); printf("%d %d %d\n", a, b, in_arm()); }
EOF
expected='113 114 117'
shared libexternal.so <<<'__thread int before = 1, external = 100;'
recompile access.c arm.o -DNAME=in_arm -fPIC -mtls-dialect=gnu2 -marm
recompile access.c thumb.o -DNAME=in_thumb -fPIC -mtls-dialect=gnu2 -mthumb -O2
has R_ARM_TLS_CALL readelf -r arm.o
has R_ARM_THM_TLS_CALL readelf -r thumb.o

prints_in_every_kind "$expected" link_c main.o arm.o thumb.o libexternal.o
ld -r -o both.o arm.o thumb.o
link_c exe main.o both.o libexternal.so -Wl,--emit-relocs
prints "$expected" ./exe

# The callers are too far apart to share any code of the linker's.
compile gap.s <<<'.text; .space 17 << 20'
link_c libaccess.so -shared thumb.o gap.o arm.o
has R_ARM_TLS_DESC readelf -r libaccess.so
for definition in libexternal.so libexternal.o; do
    link_c exe main.o libaccess.so -Wl,--no-as-needed "$definition"
    prints "$expected" ./exe
done
