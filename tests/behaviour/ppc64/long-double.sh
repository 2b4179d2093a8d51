# Objects that pass long double in different formats do not go together, unless the user says that they do.
# tags: freestanding
only_on ppc64le ppc64
not_with lld 'does not read the attributes'
# attributes NAME VALUE: an object with that Tag_GNU_Power_ABI_FP.
attributes() {
    bare_compile "$1.s" <<END
.globl $1
$1: blr
.section .gnu.attributes, "", @0x6ffffff5
.byte 'A'
.long 15
.asciz "gnu"
.byte 1
.long 7
.byte 4, $2
END
}
attributes unspecified 1
attributes ibm 5
attributes ieee 13
link_direct library.so -shared unspecified.o ieee.o
has 'IEEE long double' readelf -A library.so
fails ld -shared -o library.so unspecified.o ibm.o ieee.o
says ibm.o ieee.o 'long double'
link_direct library.so -shared ibm.o ieee.o --no-warn-mismatch
