# From -O2 on, a string that ends another is kept only there.
compile a.c -O1 -g -fPIE <<'END'
#include <stddef.h>
const char *whole(void) { return "a rather long string with an end"; }
const wchar_t *wide_whole(void) { return L"wide text"; }
int long_debug_name;
END
cat >b.s <<'END'
.section .rodata.str1.1,"aMS",%progbits,1
.globl first, middle, last, empty, near
first: .asciz "end"
middle: .asciz "with an end"
near: .asciz "with no end"
last: .asciz "xx with an end"
empty: .asciz ""
.section .rodata.str1.4,"aMS",%progbits,1
.globl aligned_host, aligned_tail, misaligned_tail
.p2align 2
aligned_host: .asciz "0123abcd"
.p2align 2
aligned_tail: .asciz "abcd"
.p2align 2
misaligned_tail: .asciz "bcd"
END
recompile b.s b.o
compile main.c -O1 -g -fPIE <<'END'
#include <stdio.h>
#include <stddef.h>
extern const char first[], middle[], near[], last[], empty[], aligned_tail[], misaligned_tail[], *whole(void);
const wchar_t *wide_whole(void);
int debug_name;
int main(void) {
    printf("%s|%s|%s|%s|%s|%s|%s|%s|%ls|%ls\n", whole(), first, middle, near, last, empty, aligned_tail, misaligned_tail,
           wide_whole(), L"text");
}
END
expected='a rather long string with an end|end|with an end|with no end|xx with an end||abcd|bcd|wide text|text'
prints_in_every_kind "$expected" link_c main.o b.o a.o -Wl,-O2
holds "$(address_of exe-pie misaligned_tail) % 4 == 0"
lacks '\]  (debug_name|end)$' readelf -p .debug_str -p .rodata exe-pie
has 'DW_AT_name.*: debug_name$' readelf --debug-dump=info exe-pie
veld_only
holds "$(address_of exe-pie aligned_tail) == $(address_of exe-pie aligned_host) + 4"
link_c plain main.o b.o a.o -Wl,-O1
has '\]  debug_name$' readelf -p .debug_str plain
# A script reads symbols before the strings have their places.
link_c scripted main.o b.o a.o -Wl,-O2,--defsym=alias=middle
same "$(address_of scripted middle)" "$(address_of scripted alias)"
