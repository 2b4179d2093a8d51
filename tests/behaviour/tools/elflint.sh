# eu-elflint may report only the kinds of thing that it reports for GNU ld's output too.
# tags: slow
needs eu-elflint "${TARGET_TOOL_PREFIX}ld.bfd"
not_with lld "is not held to GNU ld's layout"
compile value.cc -g -fPIC -O1 <<'EOF'
thread_local int per_thread = 40, zeroed;
inline int &counter() { static int count; return count; }
[[gnu::constructor(200)]] static void construct() { counter()++; }
extern "C" int value() { try { throw 1; } catch (int thrown) { return per_thread + zeroed + thrown + counter(); } }
EOF
compile main.c -g -fPIE <<'EOF'
#include <stdio.h>
int value(void);
int main(void) { fprintf(stdout, "%d\n", value()); }
EOF
echo 'V1 { global: value; local: *; };' >versions.map
# Those two symbols point into the middle of what they can reach. PowerPC's .plt is code here, as elsewhere.
findings() { { eu-elflint --gnu-ld --quiet "$1" 2>&1 || true; } | sed -E '/(__global_pointer\$|\.TOC\.)\): st_value out of bounds/d; /.plt. has wrong type/d; s/.rela.plt(.: relocation)/.rela.dyn\1/; s/\[ *[0-9]+\]//g; s/\b(0x[0-9a-f]+|[0-9]+)\b/N/g' | sort -u; }
check() {
    link_cxx ours "$@"
    cxx -fuse-ld=bfd -o theirs "$@"
    same '' "$(comm -23 <(findings ours) <(findings theirs))"
}
for kind in $(executable_kinds); do check "$kind" main.o value.o; done
check main.o value.o -Wl,-z,now,--gc-sections,--hash-style=both,--export-dynamic,--strip-all
check -shared value.o
check -shared value.o -Wl,--version-script=versions.map,-soname,libvalue.so
