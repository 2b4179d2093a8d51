# DLLs and import libraries from veld, GNU ld and lld each work with the others' programs.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
veld_only
compile library.c <<'END'
int variable = 3, automatic[2] = {4, 5};
int plain(void) { return 1; }
int __stdcall standard(int n) { return n; }
int nameless(void) { return 6; }
END
standard=standard
if on_target i386; then standard=standard@4; fi
printf '%s\n' EXPORTS plain $standard 'variable DATA' 'automatic DATA' 'nameless @9 NONAME' 'renamed = plain' >library.def
compile main.c -DBY_ORDINAL="nameless()" <<'END'
IMPORT extern int variable;
IMPORT int __stdcall standard(int);
extern int automatic[];
int plain(void), renamed(void), nameless(void);
int main(void) { printf("%d %d %d %d %d %d\n", plain(), standard(2), variable, automatic[1], BY_ORDINAL, renamed()); }
END
recompile main.c direct.o -DBY_ORDINAL=6
for pair in veld:veld veld:bfd veld:lld bfd:veld lld:veld; do
    echo "the DLL is by ${pair%:*} and the program by ${pair#*:}"
    with "${pair%:*}" link_c library.dll -shared library.o library.def -Wl,--out-implib,liblibrary.dll.a
    with "${pair#*:}" links_and_prints '1 2 3 5 6 1' main.o -L. -llibrary
    with "${pair#*:}" links_and_prints '1 2 3 5 6 1' direct.o library.dll
done
"$TRIPLE-dlltool" -d library.def -D library.dll -l long.a
links_and_prints '1 2 3 5 6 1' main.o long.a
