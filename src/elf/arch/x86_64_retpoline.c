// The x86-64 PLT of -z retpolineplt. It has no indirect jump to mispredict: each entry overwrites a return
// address, and speculation is caught in a loop.
#include "elf/arch/x86_64.h"

#define JUMP_SIZE 24
#define BREAKPOINT 0xcc

// The psABI leaves %r11 to the PLT.
static bool jump_through(const PltStub *stub, unsigned start, uint64_t slot)
{
    // mov SLOT(%rip), %r11; call 2f; 1: pause; lfence; jmp 1b; 2: mov %r11, (%rsp); ret
    emit(stub->code + start,
         CODE("\x4c\x8b\x1d\0\0\0\0\xe8\x07\0\0\0\xf3\x90\x0f\xae\xe8\xeb\xf9\x4c\x89\x1c\x24\xc3"));
    return aim(stub, start + 7, slot);
}

static bool write_header(const Link *link, const PltStub *stub)
{
    memset(stub->code, BREAKPOINT, x86_64_retpoline_plt.header_size);
    emit(stub->code, CODE("\xff\x35")); // push GOT+8(%rip)
    return aim(stub, 6, link->slots->got_base + 8) && jump_through(stub, 6, link->slots->got_base + 16);
}

static bool write_lazy_entry(const Link *link, const PltStub *stub)
{
    (void)link;
    memset(stub->code, BREAKPOINT, x86_64_retpoline_plt.entry_size);
    emit(stub->code + JUMP_SIZE, CODE("\x68\0\0\0\0\xe9")); // push $INDEX; jmp HEADER
    store_le32(stub->code + JUMP_SIZE + 1, stub->index);
    return jump_through(stub, 0, stub->slot) && aim(stub, JUMP_SIZE + 10, stub->header);
}

static bool write_jump(const Link *link, const PltStub *stub)
{
    (void)link;
    return jump_through(stub, 0, stub->slot);
}

const PltHooks x86_64_retpoline_plt = {
    .header_size = 32,
    .entry_size = 48,
    .jump_size = JUMP_SIZE,
    .lazy_offset = JUMP_SIZE,
    .write_header = write_header,
    .write_lazy_entry = write_lazy_entry,
    .write_jump = write_jump,
};
