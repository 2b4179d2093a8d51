# On i386 a name's @N may be added, dropped or exported both ways.
only_on i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
compile library.c <<'END'
int __stdcall standard(int a, int b) { return a + b; }
int __fastcall fast(int a) { return a; }
int __stdcall none(void) { return 7; }
END
link_c library.dll -shared library.o
shows '@fast@4 none@0 standard@8' library.dll exports
link_c library.dll -shared library.o -Wl,--add-stdcall-alias
has 'none none@0 standard standard@8$' show library.dll exports
link_c library.dll -shared library.o -Wl,--kill-at,--out-implib,library.a
shows 'fast none standard' library.dll exports
compile main.c <<'END'
int __stdcall standard(int, int);
int __fastcall fast(int);
int main(void) { printf("%d %d\n", standard(1, 2), fast(4)); }
END
# GNU ld's import library lacks the decorated symbols.
if linker_is veld; then links_and_prints '3 4' main.o library.a; fi
links_and_prints '3 4' main.o library.dll -Wl,--enable-stdcall-fixup

printf 'EXPORTS\nstandard\n' >plain.def
link_c library.dll -shared library.o plain.def -Wl,--enable-stdcall-fixup
shows standard library.dll exports

compile plain.c <<<'int none(void); int main(void) { printf("%d\n", none()); }'
succeeds cc plain.o library.o
says _none@0 --enable-stdcall-fixup
prints 7 a.exe
silently cc plain.o library.o -Wl,--enable-stdcall-fixup
refuses none cc plain.o library.o -Wl,--disable-stdcall-fixup

# An import library does tell the convention, so a caller with another is warned.
link_c library.dll -shared library.o -Wl,--out-implib,library.a
succeeds cc plain.o library.a -Wl,-u,_none@0
says _none@0 --enable-stdcall-fixup
