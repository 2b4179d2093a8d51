not_with bfd "has no OVERWRITE_SECTIONS"
compile main.c -fPIE <<'EOF'
int printf(const char *, ...);
extern int data_start_here[], list_start[], list_end[];
__attribute__((section(".special"))) int special = 5;
__attribute__((section(".list.a"))) int a = 1;
__attribute__((section(".list.b"))) int b = 2;
int main(void) { printf("%d %d\n", data_start_here[0], (int)(list_end - list_start)); }
EOF
cat >overwrite.ld <<'EOF'
OVERWRITE_SECTIONS {
  .data : { data_start_here = .; *(.special) *(.data .data.*) }
  .list : { list_start = .; *(.list.*) list_end = .; }
}
EOF
link_c exe main.o -T overwrite.ld
prints '5 2' ./exe
same 1 "$(readelf -S exe | grep -c ' \.data ')"
