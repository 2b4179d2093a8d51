# Each access model, against a variable of the program's and one of a library's, in two threads.
# tags: threaded
cat >access.c <<'EOF'
extern __thread int external;
static __thread int first = 10, second;
int NAME(void) { return ++external + ++first + ++second; }
EOF
cat >main.c <<'EOF'
#include <pthread.h>
int printf(const char *, ...), gd(void), ld(void), ie(void);
static void *report(void *unused) { int a = gd(), b = ld(), c = ie(); printf("%d %d %d;", a, b, c); return 0; }
int main(void) {
    pthread_t thread;
    report(0);
    pthread_create(&thread, 0, report, 0);
    pthread_join(thread, 0);
    report(0);
}
EOF
expected='113 114 115;113 114 115;118 119 120;'
recompile main.c main.o -fPIE
shared libexternal.so <<<'__thread int before = 1, external = 100;'
recompile access.c gd.o -DNAME=gd -fPIC
recompile access.c ld.o -DNAME=ld -fPIC -O2
recompile access.c ie.o -DNAME=ie -fPIC -O2 -ftls-model=initial-exec

prints_in_every_kind "$expected" link_c main.o gd.o ld.o ie.o libexternal.o
for kind in -pie -no-pie; do
    link_c exe "$kind" main.o gd.o ld.o ie.o libexternal.so
    prints "$expected" ./exe
done
link_c exe main.o gd.o ld.o ie.o libexternal.o -Wl,--no-relax
prints "$expected" ./exe

link_c libaccess.so -shared gd.o ld.o ie.o
has STATIC_TLS readelf -d libaccess.so
for definition in libexternal.so libexternal.o; do
    link_c exe main.o libaccess.so -Wl,--no-as-needed "$definition"
    prints "$expected" ./exe
done
