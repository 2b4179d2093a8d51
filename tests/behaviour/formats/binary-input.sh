mkdir assets
printf 'hello, world' >'assets/my text-1.txt'
: >empty
compile main.c -fPIE <<'EOF'
int printf(const char *, ...), value(void);
extern char _binary_assets_my_text_1_txt_start[], _binary_assets_my_text_1_txt_end[], _binary_empty_start[], _binary_empty_end[];
int main(void) {
    char *text = _binary_assets_my_text_1_txt_start;
    text[0] = 'H';
    printf("%.*s %d %d\n", (int)(_binary_assets_my_text_1_txt_end - text), text, (int)(_binary_empty_end - _binary_empty_start), value());
}
EOF
compile value.c -fPIE <<<'int value(void) { return 42; }'
compile empty.s <<<'.data; .globl _binary_empty_start, _binary_empty_end; _binary_empty_start: _binary_empty_end:'
format=$(objdump -f main.o | sed -n 's/.*file format //p')
empty=empty
if linker_is bfd; then empty=-b,$format,empty.o; fi
prints_in_every_kind 'Hello, world 0 42' link_c main.o "-Wl,-z,noexecstack,-b,binary,assets/my text-1.txt,$empty,-b,$format" value.o
has '^0+c A _binary_assets_my_text_1_txt_size' nm exe-static

# An object is only bytes too, and comes out as it went in.
ld -b binary value.o --oformat binary -e 0 -o copy
same_bytes value.o copy
