# Firmware links with the C libraries' own scripts, and runs on emulated boards.
# tags: slow
only_on arm riscv64
cat >main.c <<'END'
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
int number = 20, zeros[50];
static int constructed;
__attribute__((constructor)) static void construct(void) { constructed = 1; }
#ifdef __PICOLIBC__
_Thread_local int per_thread = 20;
#else
int per_thread = 20;
// The board starts from this table.
extern void _start(void);
__attribute__((section(".vectors"), used)) static void *const vectors[] = {(void *)0x20010000, _start};
#endif
// The start-up code copies it to RAM, which no branch from flash reaches.
__attribute__((section(".data.code"), noinline)) int in_ram(int x) { return abs(atoi("-1")) + x; }
int main(void) {
    errno = 0;
    printf("%d\n", in_ram(number + per_thread + constructed + zeros[49] + errno));
    exit(0);
}
END
# picolibc COMPILER FLASH FLASH-SIZE RAM RAM-SIZE FLAG...
picolibc() {
    needs "$1"
    "$1" -B "$LINKER_DIR" -O1 -g main.c -o firmware --specs=picolibc.specs --oslib=semihost --crt0=semihost \
        "-Wl,--defsym=__flash=$2,--defsym=__flash_size=$3,--defsym=__ram=$4,--defsym=__ram_size=$5" "${@:6}"
}
boots() {
    needs "$1"
    assert_linker firmware
    same 42 "$(timeout 30 "$@" -nic none -display none -monitor none -serial none \
        -semihosting-config enable=on,target=native -kernel firmware 2>&1 | grep -v 'has no peer')"
}
if on_target arm; then
    picolibc arm-none-eabi-gcc 0 0x400000 0x20000000 0x400000 -mcpu=cortex-m3 -mthumb
    boots qemu-system-arm -M mps2-an385
    picolibc arm-none-eabi-gcc 0 256K 0x20000000 16K -mcpu=cortex-m0 -mthumb
    boots qemu-system-arm -M microbit
    arm-none-eabi-gcc -B "$LINKER_DIR" -O1 main.c -o firmware -mcpu=cortex-m3 -mthumb --specs=rdimon.specs -Wl,--section-start=.vectors=0
    boots qemu-system-arm -M mps2-an385
else
    for option in --no-relax --relax --relax-gp; do
        picolibc riscv64-unknown-elf-gcc 0x80000000 0x200000 0x80200000 0x200000 -march=rv32imac -mabi=ilp32 "-Wl,$option"
        boots qemu-system-riscv32 -M virt -bios none
    done
    picolibc riscv64-unknown-elf-gcc 0x80000000 0x200000 0x80200000 0x200000 -march=rv64imac -mabi=lp64 -mcmodel=medany
    boots qemu-system-riscv64 -M virt -bios none
fi
