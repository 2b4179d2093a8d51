veld_only
compile data.s <<<'.globl _start; _start: .byte 1; .data; .byte 2'
refused() {
    fails ld data.o -o out "$@"
    absent out
}

refused --oformat binary -Ttext=0x1000 -Tdata=0xc0000000
says '.text is loaded at 0x1000' '.data at 0xc0000000'

echo 'SECTIONS { .text 0 : { *(.text) } .data 0x100 : AT(0) { *(.data) } }' >script
for format in binary ihex srec; do
    refused --oformat "$format" -T script --no-check-sections
    says 'both loaded at 0x0'
done

echo 'SECTIONS { .text : { *(.text) . += 0x40000000; } }' >script
refused --oformat ihex -T script
says '256 MiB'

echo 'OUTPUT_FORMAT(elf32-littlemips)' >script
refused -T script
says script:1:15 elf32-littlemips
echo 'OUTPUT_ARCH(sparc)' >script
refused -T script
says script:1:13 sparc
refused --oformat elf64-sparc
says elf64-sparc

if on_target x86_64; then
    for format in ihex srec; do
        refused --oformat "$format" -Ttext=0x100000000 -e 0
        says 'section .text at 0x100000000 is out of range'
    done
fi
