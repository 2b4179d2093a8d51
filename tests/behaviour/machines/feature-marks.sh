# tags: freestanding
only_on aarch64 riscv64
veld_only
# marked NAME BITS: an object that has the processor's feature bits.
marked() {
    bare_compile "$1.s" <<END
.globl $1
$1: ret
.section .note.gnu.property, "a", %note
.balign 8
.long 4, 16, 5
.asciz "GNU"
.long 0xc0000000, 4, $2, 0
END
}
# bits_of ARG...: those of the output.
bits_of() {
    succeeds ld -o exe _start.o "$@"
    if [[ $(readelf -S exe) != *.note.gnu.property* ]]; then echo 0; return; fi
    od -An -tu4 -j $(($(section_field exe .note.gnu.property offset) + 24)) -N4 exe | xargs
}
marked plain 0

if on_target aarch64; then
    marked _start 4
    same '4 0 0' "$(bits_of) $(bits_of -z gcs=never) $(bits_of plain.o -z gcs -z gcs=implicit)"
    same 4 "$(bits_of plain.o -z gcs=always)"
    says 'warning: plain.o: is not marked as fit for GCS'
    silently ld -o exe _start.o plain.o -z gcs -z gcs-report=none
    fails ld -o exe _start.o plain.o -z gcs-report=error
    marked guarded 4
    ld -shared -o plain.so plain.o
    ld -shared -o guarded.so guarded.o
    silently ld -o exe _start.o guarded.so -z gcs-report-dynamic=error
    silently ld -o exe _start.o plain.so -z gcs-report-dynamic=error -z gcs=never
    fails ld -o exe _start.o guarded.so plain.so -z gcs-report-dynamic=error
    says 'plain.so: is not marked as fit for GCS'

    bare_compile pure.s <<<$'.section .text.pure, "axy"\nret'
    succeeds ld -o exe _start.o pure.o -z execute-only-report=warning
    says '_start.o: section .text is not marked as execute-only'
    lacks pure.o cat messages
    fails ld -o exe _start.o -z execute-only-report=error
else
    marked _start 3
    same '2 0 0' "$(bits_of) $(bits_of -z zicfiss=never) $(bits_of plain.o -z zicfiss=implicit)"
    same 2 "$(bits_of plain.o -z zicfiss=always)"
    says 'warning: plain.o: is not marked as fit for a shadow stack'
    fails ld -o exe _start.o plain.o -z zicfiss-report=error
    silently ld -o exe _start.o -z zicfilp-unlabeled-report=error
    fails ld -o exe _start.o plain.o -z zicfilp-unlabeled-report=error
    fails ld -o exe _start.o -z zicfilp-func-sig-report=error
fi
