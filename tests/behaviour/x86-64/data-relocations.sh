# Each width of absolute, relative and size relocation, checked by the program against its own arithmetic.
only_on x86_64
not_with lld "lacks R_X86_64_GOTPCREL64"
compile numbers.s <<<'.globl small, negative; small = 0x7f; negative = -2'
compile fields.s <<'EOF'
.data
.globl fields
fields: .byte small, negative
        .word small + 0x100, negative
        .long small + 0x80000000
        .quad negative, target + 1
        .byte target - .
        .word target - .
        .long target - .
        .quad target - .
        .long target@SIZE + 1
        .quad target@SIZE
        .quad target@GOTOFF
        .reloc ., R_X86_64_NONE, target
        .long 0x12345678
        .long target@GOTPCREL
        .quad target@GOTPCREL
        .long target@GOT
        .quad target@GOT
        .reloc ., R_X86_64_PLT32, function
        .long 0
EOF
compile target.s <<<'.data; .globl target; .type target,@object; .size target, 24; target: .zero 24'
compile main.c -fPIE <<'EOF'
#include <stdint.h>
int puts(const char *);
extern char target[];
extern struct __attribute__((packed)) {
    int8_t a8, negative8; int16_t a16, negative16; uint32_t a32; int64_t negative64; char *a64;
    int8_t pc8; int16_t pc16; int32_t pc32; int64_t pc64;
    uint32_t size32; uint64_t size64; int64_t gotoff64; uint32_t none;
    int32_t gotpcrel; int64_t gotpcrel64; int32_t got32; int64_t got64; int32_t plt32;
} fields;
void function(void) {}
#define CHECK(condition) if (!(condition)) puts("false: " #condition)
#define FOLLOW(field) ((char *)&fields.field + fields.field)
int main(void) {
    char *got;
    __asm__("lea _GLOBAL_OFFSET_TABLE_(%%rip), %0" : "=r"(got));
    CHECK(fields.a8 == 0x7f && fields.a16 == 0x17f && fields.a32 == 0x8000007f && fields.a64 == target + 1);
    CHECK(fields.negative8 == -2 && fields.negative16 == -2 && fields.negative64 == -2);
    CHECK(FOLLOW(pc8) == target && FOLLOW(pc16) == target && FOLLOW(pc32) == target && FOLLOW(pc64) == target);
    CHECK(fields.size32 == 25 && fields.size64 == 24 && fields.none == 0x12345678);
    CHECK(got + fields.gotoff64 == target);
    CHECK(*(char **)FOLLOW(gotpcrel) == target && *(char **)FOLLOW(gotpcrel64) == target);
    CHECK(*(char **)(got + fields.got32) == target && *(char **)(got + fields.got64) == target);
    CHECK(FOLLOW(plt32) == (char *)function);
    puts("checked");
}
EOF
link_c exe -no-pie main.o fields.o target.o numbers.o
prints checked ./exe
