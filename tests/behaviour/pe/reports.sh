# The map, the cross references, --trace, -y and the dependency file say what went where.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
not_with lld "has another form of map"
compile main.cc -ffunction-sections <<'END'
extern "C" int value(void);
namespace store { int unused() { return 0; } int used() { return value(); } }
int main() { printf("%d\n", store::used()); }
END
archive 'lib x.a' <<<'char table[5000] = {1}; int value(void) { return table[0]; }'
links_and_prints 1 main.o 'lib x.a' -Wl,-Map=a.map,--cref,--gc-sections
has "^lib x.a\(lib x.o\) +main.o \($U?value\)" cat a.map
# GNU ld keeps every function that has unwind data.
linker_is bfd || has '^ .text[$]_ZN5store6unusedEv' sed -n '/^Discarded input/,/^Memory Conf/p' a.map
address=$(address_of a.exe "${U}value")
has "^ .text +$address +0x[0-9a-f]+ lib x.a\(lib x.o\)\$" cat a.map
has "^ +$address +$U?value\$" cat a.map
has '^ +0x[0-9a-f]+ +store::used\(\)$' cat a.map
same 'lib x.a(lib x.o) main.o' "$(grep -EA1 "^$U?value " a.map | cut -c51- | paste -sd' ')"

succeeds cc main.o 'lib x.a' -Wl,--trace,-y,"${U}value",--dependency-file=a.d
says "main.o: reference to ${U}value" "lib x.a(lib x.o): definition of ${U}value" crt2.o
veld_only
has '^a.exe: .* main.o lib\\ x.a .*libkernel32.a' cat a.d
has '^Linker script and memory map' cc main.o 'lib x.a' -Wl,-M
link_c a.exe main.o 'lib x.a' -Wl,-Map=%
has '5[0-9]{3} .*lib x.a\(lib x.o\)' "$LINKER" inspect --sizes a.exe

printf 'EXPORTS\nvalue\n' >a.def
ar rcsT thin.a 'lib x.o'
link_c a.exe main.o thin.a a.def -Wl,--dependency-file=a.d
for file in a.def thin.a 'lib\\ x.o'; do has "^(\./)?$file:\$" cat a.d; done
