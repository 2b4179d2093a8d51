# Non-secure code calls secure code through a gateway, by the address in the import library.
only_on arm
needs qemu-system-arm
flags=(--target=thumbv8m.main-none-eabi -march=armv8-m.main -mthumb -mfloat-abi=soft)
bare_compile secure.c "${flags[@]}" -mcmse <<'END'
#define REGISTER(address) (*(volatile unsigned *)(address))
static void host(int operation, const void *argument) {
    register int r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}
static void end(const char *text) { host(4, text); host(0x18, (void *)0x20026); }
__attribute__((cmse_nonsecure_entry)) int twice(int x) { return 2 * x; }
static void region(int number, unsigned start, unsigned limit) {
    REGISTER(0xe000edd8) = number;
    REGISTER(0xe000eddc) = start;
    REGISTER(0xe000ede0) = limit;
}
void reset(void) {
    // The upper half of the first memory is non-secure, and the gateways may be called from there.
    unsigned block = 1u << (REGISTER(0x58007014) + 5);
    REGISTER(0x58007000) = 0x100;
    REGISTER(0x58007018) = 0x200000 / block / 32;
    for (unsigned i = 0; i < 0x200000 / block / 32; i++) REGISTER(0x5800701c) = ~0u;
    region(0, 0x200000, 0x3fffe1);
    region(1, 0x10100000, 0x10100003);
    REGISTER(0x50080014) = 1;
    REGISTER(0xe000edd0) = 1;
    __asm__ volatile("dsb; isb; msr msp_ns, %0" : : "r"(0x300000) : "memory");
    int __attribute__((cmse_nonsecure_call)) (*application)(void) = (void *)0x200000;
    end(application() == 42 ? "42\n" : "wrong\n");
}
static void fault(void) { end("fault\n"); }
__attribute__((section(".vectors"), used)) static void *const vectors[] = {(void *)0x38010000, reset, fault, fault};
END
bare_compile application.c "${flags[@]}" <<<'int twice(int); int application(void) { return twice(20) + 2; }'
cat >secure.ld <<'END'
SECTIONS {
    .text 0x10000000 : { KEEP(*(.vectors)) *(.text* .rodata*) }
    .gnu.sgstubs 0x10100000 : { *(.gnu.sgstubs*) }
    /DISCARD/ : { *(.ARM.exidx*) }
}
END
link_direct secure -T secure.ld -e reset secure.o --cmse-implib --out-implib=gateways.o
echo 'SECTIONS { .text 0x200000 : { *(.text) *(.text*) } /DISCARD/ : { *(.ARM.exidx*) } }' >application.ld
link_direct application -T application.ld -e application application.o gateways.o
# The board starts with all memory secure, so the application is loaded through the secure alias.
llvm-objcopy-22 -O binary application application.bin
same 42 "$(timeout 30 qemu-system-arm -M mps2-an505 -nic none -display none -monitor none -serial none \
    -semihosting-config enable=on,target=native -kernel secure -device loader,file=application.bin,addr=0x10200000 2>&1 |
    grep -v 'has no peer')"
