# Both dialects of .def files, saved in any usual way, and the directives in objects.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
veld_only
compile library.c <<'END'
__attribute__((section(".shared"))) int shared = 1;
int first(void) { return 2; }
int second(void) { return 3; }
END
cat >clean.def <<'END'
LIBRARY "my library" BASE=0x12340000
DESCRIPTION 'made; for a test'
VERSION 3.14
STACKSIZE 0x300000,8192
HEAPSIZE 010000
SECTIONS .shared READ WRITE SHARED
EXPORTS first @ 2 ; a comment
  "second" @3 noname, private
  shared data
EXPORTS
  inner = first == outer
  exported = second EXPORTAS published
END
link_c clean.dll -shared library.o clean.def
shows '0x12340000 0x3 0xe 0x300000 0x2000 0x2710' clean.dll base image_{major,minor} stack_{reserve,commit} heap_reserve
has '\.shared:rws' show clean.dll sections
has 'first outer .*shared #3$' show clean.dll exports
has 'Name.*my library\.dll$' objdump -p clean.dll
mkdir saved
{ printf '\xef\xbb\xbf' && sed 's/^  /\t/; s/$/ \r\n\r/' clean.def | head -c -4; } >'saved/é x.DEF'
link_c saved/clean.dll -shared library.o 'saved/é x.DEF'
same_bytes clean.dll saved/clean.dll
iconv -t UTF-16 clean.def >wide.def
refuses UTF-16 cc -shared library.o wide.def
printf 'EXPORTS\nfirst\nsecond @70000\n' >bad.def
refuses bad.def:3 cc -shared library.o bad.def

# Attributes replace a section's own, but SHARED alone is added to them.
printf 'SEGMENTS\n.shared CLASS "DATA" shared\n.rdata READ, WRITE\n.absent READ\n' >sections.def
link_c sections.dll -shared library.o sections.def -Wl,--output-def=written.def
has '\.rdata:rw .*\.shared:rws' show sections.dll sections
printf 'SECTIONS .shared READ\n' >constant.def
link_c constant.dll -shared library.o constant.def
has '\.shared:r ' show constant.dll sections
link_c written.dll -shared library.o written.def
shows "$(show sections.dll sections)" written.dll sections
echo 'SECTIONS .shared EXPORTS' >bare.def
refuses 'expected READ' cc -shared library.o bare.def

compile main.c <<<'int mine(void), by_number(void); int main(void) { printf("%d %d\n", mine(), by_number()); }'
cp clean.dll lib.dll
printf 'NAME program\nIMPORTS\nmine = lib.first\nby_number = lib.3\n' >main.def
links_and_prints '2 3' main.o main.def

archive libwanted.a <<<'int wanted; __attribute__((constructor)) static void start(void) { printf("included "); }'
archive libdefault.a <<<'int value(void) { return 4; }'
compile_value_printer
clang_compile directives.s <<END
.data
.globl "${U}a,b"
"${U}a,b": .long 0
.section .drectve, "yn"
.ascii " -export:\\"a,b\\",data /INCLUDE:${U}wanted -defaultlib:wanted /DEFAULTLIB:\\"libdefault.a\\""
END
links_and_prints 'included 4' main.o directives.o -L.
shows a,b a.exe exports
lacks drectve show a.exe sections

# -alternatename is followed to the first name that has a definition, and no further.
archive libunwanted.a <<<'int absent(void); int last(void) { return absent(); }'
clang_compile alternates.s <<END
.section .drectve, "yn"
.ascii " -alternatename:${U}value=${U}next -alternatename:${U}next=${U}second -alternatename:${U}second=${U}last"
END
ar rcs liblibrary.a library.o
links_and_prints 3 main.o alternates.o libunwanted.a liblibrary.a

clang_compile wide.s <<<$'.section .drectve, "yn"\n.short 0xfeff, 45, 101'
refuses 'wide.o: its .drectve is in UTF-16' cc main.o wide.o libdefault.a
