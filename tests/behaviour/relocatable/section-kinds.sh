# Sections keep the flags that the next link acts on.
for name in a b; do
    compile "$name.s" <<END
.section .text.$name,"ax",%progbits
.globl $name
$name: .long 0
.section .meta,"ao",%progbits,$name
.ascii "meta-$name"
.section .rodata.str1.1,"aMS",%progbits,1
.asciz "said once"
.section .private,"e",%progbits
.ascii "excluded"
.section .note.test,"a",%note
.balign 4
.long 4, 0, 1
.asciz "abc"
END
done
link_direct joined.o -r a.o b.o
has '\.rodata\.str1\.1 .* 01 AMS ' readelf -S joined.o
has '\.private .* E ' readelf -S joined.o
same 2 "$(readelf -n joined.o | grep -c abc)"

link_direct all -e a joined.o
same 1 "$(grep -aoF 'said once' all | wc -l)"
lacks '\.private' readelf -S all
not_with bfd 'joins sections that are ordered by different ones'
link_direct collected -e b --gc-sections joined.o
has meta-b readelf -p .meta collected
lacks meta-a readelf -p .meta collected
