veld_only
for name in x86_64-linux-gnu-ld x86_64-linux-gnu-ld.veld veld ld.lld ld64.veld; do ln -s "$LINKER" "$name"; done
has '^GNU ld \(veld v' ./x86_64-linux-gnu-ld -v
has '^GNU ld \(veld v' ./x86_64-linux-gnu-ld.veld -v
has "^ +$TARGET_EMULATION\$" ./veld -V
has '^GNU ld \(veld v.*LLD' ./ld.lld -v
has '^veld v' ./veld -flavor gnu -v
fails ./veld -flavor link -v
says 'unsupported flavor: link'
has 'PROJECT:ld64-.*veld v' ./ld64.veld -v
has 'PROJECT:ld64-.*veld v' ./veld -flavor darwin -v

# Linux tries an option by putting it before -v.
fails ./veld --no-such-option -v

# CMake passes what it finds in --help, so that lists no unsupported option.
lacks split-by-file ./veld --help
if ./veld --version >/dev/full 2>messages; then fail "a lost banner went unreported"; fi
says 'cannot write to standard output'
