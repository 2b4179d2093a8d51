// Selector stubs: each loads its selector into the second argument, and goes on to objc_msgSend.
#include "macho/objc/metadata.h"

typedef struct {
    uint8_t offset, kind;
    bool is_for_selector;
    int8_t addend;
} StubField;

typedef struct {
    const char *code;
    uint8_t size, align_log2, field_count;
    StubField fields[4];
} StubForm;

#define ARM_LOAD_SELECTOR "\x01\x00\x00\x90\x21\x00\x40\xf9" // adrp x1, 0; ldr x1, [x1]
#define ARM_TRAP "\x20\x00\x20\xd4"
#define X86_LOAD_SELECTOR "\x48\x8b\x35\0\0\0\0" // movq 0(%rip), %rsi

// adrp x16, 0; ldr x16, [x16]; br x16
static const StubForm arm_fast = {
    ARM_LOAD_SELECTOR "\x10\x00\x00\x90\x10\x02\x40\xf9\x00\x02\x1f\xd6" ARM_TRAP ARM_TRAP ARM_TRAP,
    32,
    5,
    4,
    {{0, REF_ARM_PAGE, true},
     {4, REF_ARM_PAGE_OFFSET, true},
     {8, REF_ARM_GOT_PAGE},
     {12, REF_ARM_GOT_PAGE_OFFSET}}};
static const StubForm arm_small = {
    ARM_LOAD_SELECTOR "\x00\x00\x00\x14",
    12,
    2,
    3,
    {{0, REF_ARM_PAGE, true}, {4, REF_ARM_PAGE_OFFSET, true}, {8, REF_ARM_BRANCH}}};
static const StubForm x86_fast = {
    X86_LOAD_SELECTOR "\xff\x25\0\0\0\0", 13, 0, 2, {{3, REF_PC32, true, -4}, {9, REF_GOT_PC32, false, -4}}};
static const StubForm x86_small = {
    X86_LOAD_SELECTOR "\xe9\0\0\0\0", 12, 0, 2, {{3, REF_PC32, true, -4}, {8, REF_X86_BRANCH, false, -4}}};

// On arm64e the branch leads to an ordinary stub, which authenticates the address.
static const StubForm *choose_form(const MachoLink *link)
{
    bool is_small = link->options->objc_small_stubs || link->target.arch == MACHO_ARM64E;
    if (link->target.arch == MACHO_X86_64)
        return is_small ? &x86_small : &x86_fast;
    return is_small ? &arm_small : &arm_fast;
}

void objc_add_stubs(Objc *objc)
{
    MachoLink *link = objc->link;
    const StubForm *form = choose_form(link);
    AtomSource stubs = {"__TEXT", "__objc_stubs", MACHO_CODE_FLAGS, form->align_log2};
    AtomSource names = {"__TEXT", "__objc_methname", S_CSTRING_LITERALS, 0, ROLE_LITERALS};
    MachoSymbol *send = macho_find_symbol(link, "_objc_msgSend");
    for (uint32_t i = 0; send && i < link->outside.count; i++) {
        MachoSymbol *symbol = link->outside.items[i];
        if (!starts_with(symbol->name, SELECTOR_STUB_PREFIX) || symbol->kind != MACHO_UNDEFINED)
            continue;
        const char *selector = symbol->name + strlen(SELECTOR_STUB_PREFIX);
        Atom **reference = objc_selector_slot(objc, selector);
        if (!*reference) {
            Atom *name = objc_new_atom(objc, &names, selector, (uint32_t)strlen(selector) + 1, 0);
            *reference = objc_new_selector_reference(
                objc, (MachoReloc){.kind = REF_POINTER, .to_atom = true, .atom = name});
        }
        Atom *stub = objc_new_atom(objc, &stubs, form->code, form->size, form->field_count);
        for (uint32_t j = 0; j < form->field_count; j++) {
            StubField field = form->fields[j];
            stub->relocs[j] = (MachoReloc){field.offset, field.kind, field.is_for_selector, .symbol = send,
                                           .addend = field.addend};
            if (field.is_for_selector)
                stub->relocs[j].atom = *reference;
        }
        macho_define_symbol(link, symbol, stub, 0);
    }
}
