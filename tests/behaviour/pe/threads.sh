# Each thread has its own thread-locals, in a program and in a DLL, and TLS callbacks run.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
cat >library.c <<'END'
static _Thread_local int own = 20;
EXPORT int next_in_library(void) { return ++own; }
END
cat >main.c <<'END'
_Thread_local int counter = 10, zeros[300];
_Alignas(16) _Thread_local char aligned[16];
int next_in_library(void), events[4];
static void __stdcall callback(void *module, unsigned long reason, void *unused) { events[reason]++; }
__attribute__((used, section(".CRT$XLB"))) void(__stdcall *const entry)(void *, unsigned long, void *) = callback;
static unsigned long __stdcall work(void *name) {
    printf("%s %d %d %d %d, ", (char *)name, ++counter, zeros[299]++, next_in_library(), (int)((__SIZE_TYPE__)aligned % 8));
    return 0;
}
int main(void) {
    work("main");
    WaitForSingleObject(CreateThread(0, 0, work, "thread", 0, 0), -1);
    work("main");
    printf("%d %d %d\n", events[1], events[2], events[3]);
}
END
# gcc emulates thread-locals, and clang uses the TLS directory.
for compiler in cc clang; do
    for name in library main; do $compiler -c -O1 -fdata-sections -include "$PE_TESTS/system.h" $name.c; done
    link_with $compiler library.dll -shared library.o
    link_with $compiler a.exe main.o library.dll -Wl,--gc-sections
    prints 'main 11 0 21 0, thread 11 0 21 0, main 12 1 22 0, 1 1 1' a.exe
done
has "__tls_index|${U}_tls_index" show a.exe thread_locals
