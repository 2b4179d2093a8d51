# Stubs of versions 3, 4 and 5 stand for a dylib, with weak, thread-local and re-exported symbols.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

mkdir real
macho_dylib real/libinner.dylib <<<'int inner(void) { return 4; }'
macho_dylib real/libouter.dylib -reexport_library real/libinner.dylib <<'END'
int plain(void) { return 1; }
__attribute__((weak)) int soft(void) { return 2; }
_Thread_local int local = 3;
END
macho_compile main.c <<'END'
int plain(void), soft(void), inner(void);
extern _Thread_local int local;
int main(void) { printf("%d %d %d %d", plain(), soft(), local, inner()); }
END
cat >v3.tbd <<'END'
--- !tapi-tbd-v3
archs: [ x86_64, arm64 ]
platform: macosx
install-name: real/libouter.dylib
current-version: 2.1
exports:
  - archs: [ x86_64, arm64 ]
    re-exports: [ real/libinner.dylib ]
    symbols: [ _plain ]
    weak-def-symbols: [ _soft ]
    thread-local-symbols: [ _local ]
  - archs: [ x86_64 ]
    symbols: [ _only_on_intel ]
--- !tapi-tbd-v3
archs: [ x86_64, arm64 ]
platform: macosx
install-name: real/libinner.dylib
exports:
  - archs: [ x86_64, arm64 ]
    symbols: [ _inner ]
...
END
llvm-readtapi-22 --filetype=tbd-v4 v3.tbd -o v4.tbd
llvm-readtapi-22 --filetype=tbd-v5 v3.tbd -o v5.tbd
for stub in v3.tbd v4.tbd v5.tbd; do
    links_and_prints '1 2 3 4' main.o $stub
    has 'libouter.dylib 2.1.0 1.0.0' macho_show exe libraries
    refuses _only_on_intel main.o $stub -u _only_on_intel
done

# A public library is linked directly, even if it was reached through another.
sed 's|real/libinner.dylib|/usr/lib/libinner.dylib|' v4.tbd >public.tbd
MACHO_IGNORE=lld:libraries macho_link exe main.o public.tbd
has '_inner from /usr/lib/libinner.dylib' macho_show exe binds

veld_only
sed 's/$/\r/' v4.tbd >crlf.tbd
REFERENCES='' links_and_prints '1 2 3 4' main.o crlf.tbd
