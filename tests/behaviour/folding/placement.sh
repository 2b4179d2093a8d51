# A survivor takes the strictest alignment. Sections whose place has a meaning are not folded.
veld_only
not_on "riscv64 riscv32 s390x loongarch64" "its assembler pads a section to its alignment"
body() { printf '.section %s,"ax"\n.globl %s\n.p2align %s\n%s: .long %s\n' "$1" "$2" "$3" "$2" "$4"; }
{
    body .text.first _start 2 1
    body .text.loose loose 2 2
    body .text.unlikely.strict strict 6 2
    body .text.one one 2 3
    body .text.two two 2 3
    body .init in_init 2 4
    body .fini in_fini 2 4
    body .text.owner1 owner1 2 5
    body .text.owner2 owner2 2 5
    body .text.owner3 owner3 2 5
    printf '.section .follower,"ao",%%progbits,owner%s\n.long %s\n' 1 7 2 7 3 8
} | compile a.s
body table entry1 2 6 | compile b.s
body table entry2 2 6 | compile c.s
link_direct exe --icf=all a.o b.o c.o
same "$(address_of exe loose)" "$(address_of exe strict)"
holds "$(address_of exe loose) % 64 == 0"
holds "$(address_of exe entry1) != $(address_of exe entry2)"
same "$(address_of exe owner1)" "$(address_of exe owner2)"
holds "$(address_of exe owner1) != $(address_of exe owner3) && $(section_field exe .follower size) == 8"

cat >script <<'END'
SECTIONS { .text 0x10000 : { *(.text.one) boundary = .; *(.init .fini .text*) } alias = strict; }
END
link_direct scripted --icf=all -T script a.o
holds "$(address_of scripted one) < $(address_of scripted boundary) && $(address_of scripted boundary) <= $(address_of scripted two)"
holds "$(address_of scripted in_init) != $(address_of scripted in_fini)"
same "$(address_of scripted loose)" "$(address_of scripted alias)"

# Callers of functions that another library may replace stay apart.
compile pair.c -fPIC -ffunction-sections <<'END'
int left(void) { return 1; }
int right(void) { return 1; }
int via_left(void) { return left(); }
int via_right(void) { return right(); }
END
link_c libpair.so -shared pair.o -Wl,--icf=all
compile main.c -fPIE <<'END'
int printf(const char *, ...), via_left(void), via_right(void);
int right(void) { return 2; }
int main(void) { printf("%d %d\n", via_left(), via_right()); }
END
link_c user main.o libpair.so
prints '1 2' ./user
