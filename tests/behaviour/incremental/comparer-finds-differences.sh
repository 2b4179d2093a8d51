# The other tests here rely on the comparer: it must overlook another layout, and nothing else.
only_on x86_64 aarch64
veld_only
compile main.cc -g -fPIC -ffunction-sections -fdata-sections <<'EOF'
extern "C" int puts(const char *);
alignas(64) int table[4] = {1, 2, 3, 4};
int *pointer = &table[1], unused[100] = {1};
thread_local int local = 5;
int __attribute__((aligned(64))) callee() { throw local; }
int main() { puts("some text"); try { callee(); } catch (int n) { return n + *pointer; } }
EOF
link_cxx exe.full main.o -Wl,--no-as-needed,--gc-sections,--emit-relocs,--export-dynamic-symbol=main
link_cxx moved main.o -Wl,--no-as-needed,--sort-section=alignment,--export-dynamic-symbol=main
holds "$(address_of moved main) != $(address_of exe.full main)"
compare() { "$PYTHON" "$ROOT/scripts/prove-relink" --compare exe; }
cp moved exe
compare

# planted TEXT SECTION OFFSET: one changed byte there gives a message with that text.
planted() {
    local offset=$(($(section_field moved "$2" offset) + $3))
    cp moved exe
    printf '%b' "\\x$(printf %x $(($(od -An -tu1 -j "$offset" -N1 exe) ^ 8)))" |
        dd of=exe bs=1 seek="$offset" conv=notrunc status=none
    fails compare
    says "$1"
}
in_section() { echo $(($(address_of moved "$2") - $(section_field moved "$1" address))); }
text_in() { echo $(($(grep -abo "$2" moved | sed -n '1s/:.*//p') - $(section_field moved "$1" offset))); }
call=0x$(objdump -d moved | sed -n '/\(call\|bl\).*<_Z6calleev>/s/^ *\([0-9a-f]*\):.*/\1/p')

planted 'main+0x0 differs' .text "$(in_section .text main)"
planted 'lead to _Z6calleev' .text $((call + 1 - $(section_field moved .text address)))
planted 'table+0x4 differs' .data $(($(in_section .data table) + 4))
planted 'does not lead' .rodata "$(text_in .rodata 'some text')"
planted local .tdata 0
record=$(readelf -r moved | awk -v place="$(address_of moved pointer)" '/ R_/ { if ("0x" $1 == place) print n + 0; n++ }')
planted 'pointer+0x0' .rela.dyn $((24 * record + 16))
planted 'does not lead' .dynstr "$(text_in .dynstr puts)"
planted .gnu.hash .gnu.hash $(($(section_field moved .gnu.hash size) - 4))
planted .eh_frame_hdr .eh_frame_hdr $(($(section_field moved .eh_frame_hdr size) - 4))
planted unwinding .gcc_except_table 6
planted .debug_line .debug_line $(($(section_field moved .debug_line size) - 5))
planted .debug_aranges .debug_aranges 16

on_target aarch64 || exit 0
# Each half of an address counts: the page, the offset in it, and the offset of a slot in the GOT.
instruction() { echo $((0x$(objdump -d --disassemble="$1" moved | awk -v op="$2" '$0 ~ op && !n++ { print $1 }' | tr -d :) - $(section_field moved .text address))); }
planted 'does not lead' .text $(($(instruction main '\tadrp\t') + 1))
planted 'does not lead' .text $(($(instruction main '\tadr\t') + 1))
planted 'does not lead' .text $(($(instruction _Z6calleev '\tldr\tx1, \\[x1, #') + 1))
