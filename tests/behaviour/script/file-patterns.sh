compile_start
for name in one two three; do
    printf '.section .item,"a"\n.globl %s\n%s: .byte 0\n' "$name" "$name" | compile "$name.s"
done
compile writable.s <<<'.section .item,"aw"; four: .byte 0'
ar rcs libitems.a two.o three.o
# chosen RULE: the labels of the sections that it matches.
chosen() {
    echo "SECTIONS { .chosen : { $1 } . = 0x10000; .rest : { *(.item) } .text : { *(.text) } }" >choose.ld
    link_direct exe -T choose.ld start.o one.o -u two -u three libitems.a writable.o
    nm -n exe | awk '$1 ~ /^0*.$/ && $3 ~ /^(one|two|three|four)$/ { print $3 }' | sort | xargs
}
same 'one' "$(chosen 'one.o(.item)')"
same 'three two' "$(chosen 't*[eo].o(.it?m)')"
same 'two' "$(chosen 'libitems.a:two.o(.item)')"
same 'three two' "$(chosen '*.a:(.item)')"
same 'four one' "$(chosen ':*.o(.item)')"
same 'four three' "$(chosen '*(EXCLUDE_FILE(one.o *two.o) .item)')"
same 'four one' "$(chosen 'EXCLUDE_FILE(*libitems.a:*) *(.item)')"
same 'four' "$(chosen 'INPUT_SECTION_FLAGS(SHF_WRITE) *(.item)')"
same 'one three two' "$(chosen 'INPUT_SECTION_FLAGS(SHF_ALLOC & !SHF_WRITE) *(.item)')"
