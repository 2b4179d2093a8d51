# What a DLL exports: by .def file, by dllexport, or automatically with its exclusions.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
compile library.c <<'END'
int variable = 1;
const int constant = 2;
int first(void) { return 3; }
int second(void) { return 4; }
int third(void) { return 5; }
static int local(void) { return 6; }
int from_archive(void), (*slot)(void) __asm__("__imp_slot") = local;
int __stdcall DllMain(void *module, unsigned long reason, void *unused) { return from_archive(); }
END
archive libhelper.a <<<'int from_archive(void) { return 7; }'
# exports_are EXPECTED ARG...
exports_are() {
    link_c library.dll -shared library.o -L. -lhelper "${@:2}"
    shows "$1" library.dll exports
}
exports_are 'constant first from_archive second third variable' -Wl,--output-def,automatic.def
has '^ *variable @[0-9]+ DATA' cat automatic.def
# GNU ld cannot read its own file, as CONSTANT is a keyword.
linker_is bfd || exports_are 'constant first from_archive second third variable' automatic.def
exports_are 'constant third variable' -Wl,--exclude-symbols=first:second -Wl,--exclude-libs=libhelper.a
exports_are '' -Wl,--exclude-all-symbols

clang_compile marked.c <<'END'
EXPORT int marked(void) { return 8; }
EXPORT int marked_data = 9;
__attribute__((visibility("hidden"))) int hidden(void) { return 0; }
END
exports_are 'marked marked_data' marked.o
exports_are 'constant first marked marked_data second third variable' marked.o -Wl,--export-all-symbols,--exclude-libs,ALL

dll other <<<'int target(void) { return 10; }'
cat >library.def <<'END'
; Ordinals need not be dense.
LIBRARY "library.dll"
EXPORTS
    first @5
    second @300 NONAME
    alias = third
    secret = third PRIVATE
    forwarded = other.target
    variable DATA
END
exports_are 'alias first forwarded marked marked_data secret variable #300' library.def marked.o -Wl,--out-implib=liblibrary.a,--output-def=again.def
has '(^| )first@5 ' show library.dll ordinals
lacks "secret|T ${U}variable" nm liblibrary.a
compile main.c <<'END'
int first(void), second(void), alias(void), forwarded(void);
IMPORT extern int variable, marked_data;
int main(void) {
    int (*secret)(void) = GetProcAddress(GetModuleHandleA("library"), "secret");
    printf("%d %d %d %d %d %d %d\n", first(), second(), alias(), secret(), forwarded(), variable, marked_data);
}
END
links_and_prints '3 4 5 5 10 1 9' main.o liblibrary.a
has 'library.dll:#300 ' show a.exe imports

veld_only
before=$(show library.dll ordinals export_targets)
link_c library.dll -shared library.o marked.o libhelper.a again.def
shows "$before" library.dll ordinals export_targets
printf 'EXPORTS\nfirst\nabsent\n' >absent.def
refuses absent cc -shared library.o libhelper.a absent.def
printf 'EXPORTS\nfirst @1\nsecond @1\n' >clash.def
refuses 'ordinal' cc -shared library.o libhelper.a clash.def

# A program can export too, for its plug-ins to use.
compile host.c <<'END'
EXPORT int service(void) { return 11; }
int main(void) { printf("%d\n", ((int (*)(void))GetProcAddress(LoadLibraryA("plugin.dll"), "start"))()); }
END
link_c host.exe host.o -Wl,--out-implib,libhost.a
dll plugin libhost.a <<<'int service(void); int start(void) { return service() + 1; }'
prints 12 host.exe
