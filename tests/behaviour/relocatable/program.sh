# Linking the joined object is like linking its parts: local data, strings, constants and calls all move.
for part in 1 2 3; do
    compile "part$part.c" -O2 -fPIE <<END
int printf(const char *, ...);
static volatile int table[] = {$part, ${part}0};
static const char *volatile names[] = {"shared", "own$part"};
static __thread volatile int local = $part;
static volatile double scale = $part;
__attribute__((constructor(10$part))) static void start(void) { table[1]++; }
void part$part(void) { printf("%s %s %d %d %g;", names[0], names[1], table[1], local, scale * 0.$part); }
END
done
compile main.c -fPIE <<<'void part1(void), part2(void), part3(void); int main(void) { part1(), part2(), part3(); }'
expected='shared own1 11 1 0.1;shared own2 21 2 0.4;shared own3 31 3 0.9;'

link_direct two.o -r part1.o part2.o
link_direct all.o -r part3.o two.o main.o
has 'Type: +REL ' readelf -h all.o
has 'no program headers' readelf -l all.o
has ' U printf' nm all.o
if on_target i386 arm; then has '\.rel\.text +REL ' readelf -S all.o; else has '\.rela\.text +RELA ' readelf -S all.o; fi
prints_in_every_kind "$expected" link_c all.o

cc -fuse-ld=bfd -o by-gnu-ld all.o
prints "$expected" ./by-gnu-ld
link_c driver.o -r -nostdlib part1.o part2.o part3.o main.o
link_c by-driver driver.o
prints "$expected" ./by-driver
