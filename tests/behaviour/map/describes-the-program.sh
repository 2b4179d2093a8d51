# tags: threaded
# In the map of a real link, sections and fills tile each output section, and symbols are where nm says.
veld_only
not_on ppc64 "reports name a function's descriptor, not its code"
seq 3000 | sed 's/.*/.section .text.f&, "ax"; .balign 4; .globl f&; f&: .byte 0/' | compile many.s
compile main.c -fno-pie -fcommon <<'EOF'
#include <stdio.h>
int first, second;
int main(void) { fputs("hello\n", stdout); }
EOF
for kind in -static -no-pie; do
    link_c exe "$kind" main.o many.o -Wl,-Map=map,--cref,--threads=4
    prints hello ./exe
    nm exe >symbols
    "$PYTHON" - <<'EOF'
import re
text = open("map").read().split("Linker script and memory map")[1].split("Cross Reference Table")[0]
text = re.sub(r"(?m)^( ?[^\s(]+)\n {16}(?=0x\w+ +0x)", r"\1 ", text)
symbols = {(words[2].split("@")[0], int(words[0], 16)) for line in open("symbols") if len(words := line.split()) == 3}
cursor = end = labels = 0
for line in text.splitlines():
    if found := re.match(r"( ?)\S+ +0x(\w+) +0x(\w+)", line):
        address, size = int(found[2], 16), int(found[3], 16)
        assert cursor == (address if found[1] else end), line
        cursor, end = (address + size, end) if found[1] else (address, address + size)
    elif found := re.fullmatch(r" +0x(\w+) +(f\d+|main|first|second|stdout)", line):
        assert (found[2], int(found[1], 16)) in symbols and int(found[1], 16) < cursor, line
        labels += 1
assert labels >= 3003, labels  # stdout is there only if it is copied
EOF
    link_c exe "$kind" main.o many.o -Wl,-Map=again,--cref,--threads=1
    same_bytes map again
done
has '^stdout +/.*libc\.so' cat map

# The C library's own build finds out which members it needs from the map of a partial link.
archive libvalue.a <<<'int value(void) { return 1; }'
compile_value_printer
ld -r main.o libvalue.a -o partial.o -Map=map
has '^libvalue\.a\(libvalue\.o\) +main\.o \(value\)$' cat map
has '^ +0x[0-9a-f]+ +value$' cat map
