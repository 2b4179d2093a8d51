# Listed sections come first, whichever part of .text the compiler meant them for.
not_with bfd "has no symbol ordering"
compile a.c -fPIE -ffunction-sections -fdata-sections <<'END'
int printf(const char *, ...), f_four(void);
int d_one = 1, d_two = 2;
static int f_local(void) { return d_one; }
int f_one(void) { return f_local(); }
__attribute__((section(".text.unlikely.f_cold"))) int f_cold(void) { return d_two; }
int f_two(void) { return 20; }
int main(void) { printf("%d\n", f_one() + f_cold() + f_two() + f_four()); }
END
compile b.c -fPIE -ffunction-sections <<<'int f_four(void) { return 400; } int f_unused(void) { return 5; }'
order() { nm -n "$1" | awk '$3 ~ /^[fd]_/ { print $3 }' | xargs; }
check() { # EXPECTED OPTION
    succeeds link_c exe a.o b.o -Wl,--gc-sections "$2"
    prints 423 ./exe
    same "$1" "$(order exe)"
}
printf '%s\n' '# hot first' f_four '' '  f_local ' f_cold d_two f_four mistyped printf f_unused >symbols
wanted='f_four f_local f_cold f_one f_two d_two d_one'
check "$wanted" -Wl,--symbol-ordering-file=symbols
says 'no such symbol: mistyped' 'duplicate ordered symbol: f_four' 'unable to order shared symbol: printf' \
    'unable to order discarded symbol: f_unused'
silently link_c exe a.o b.o -Wl,--symbol-ordering-file=symbols,--no-warn-symbol-ordering
has mistyped link_c exe a.o b.o -Wl,--symbol-ordering-file=symbols,--no-warn-symbol-ordering,--warn-symbol-ordering
fails cc a.o b.o -Wl,--symbol-ordering-file=absent
says absent

veld_only
{ printf '\xef\xbb\xbf' && sed '1d; s/$/\r/' symbols; } >'saved on Windows'
check "$wanted" '-Wl,--symbol-ordering-file=saved on Windows,--print-symbol-order=printed'
same 'f_four f_local f_cold d_two' "$(xargs <printed)"
touch empty
check 'f_cold f_local f_one f_two f_four d_one d_two' -Wl,--symbol-ordering-file=empty,--section-ordering-file=empty,--call-graph-ordering-file=empty
iconv -t UTF-16 symbols >wide
fails cc a.o b.o -Wl,--symbol-ordering-file=wide
says 'wide is UTF-16'

printf '%s\n' .text.f_two '.text.f_[fo]*' .text.f_two .data.d_two >names
check 'f_two f_one f_four f_cold f_local d_two d_one' -Wl,--section-ordering-file=names
cat >patterns <<'END'
.text : {
    b.o(.text.*) /* one file */
    *(.text.f_two .text.f_one)
}
.data : { *(.data.d_two) }
END
check 'f_four f_one f_two f_cold f_local d_two d_one' -Wl,--section-ordering-file=patterns
echo '.text : { . = 4; }' >patterns
fails cc a.o b.o -Wl,--section-ordering-file=patterns
says 'patterns:1' 'holds only patterns'

# A script's own rules keep their order.
printf '.section .text.%s,"ax"\nf_%s: .long 0\n' boot boot a a b b | compile c.s
echo 'SECTIONS { .text : { *(.text.boot) *(.text.*) } }' >script
echo f_b >symbols
link_direct scripted -e 0 -T script --symbol-ordering-file=symbols c.o
same 'f_boot f_b f_a' "$(order scripted)"
