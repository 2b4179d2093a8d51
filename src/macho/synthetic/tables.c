// GOT slots and stubs. A stub jumps through a GOT slot, or else through a lazy pointer. That leads at first
// to a helper, which has dyld_stub_binder fill it in.
#include "macho/linkedit/stream.h"
#include "macho/synthetic/synthetic.h"

#define WORD(value) (value) & 0xff, (value) >> 8 & 0xff, (value) >> 16 & 0xff, (value) >> 24

// Code with fields that refer to one or two atoms.
typedef struct {
    uint8_t size, bytes[24];
    struct {
        uint8_t offset, kind, target;
    } fields[4];
} Template;

typedef struct {
    Template stub, helper_head, helper;
    uint8_t align_log2;
    uint8_t bind_field; // in a helper: the offset of its lazy bind
} StubCode;

static const StubCode x86_code = {
    // jmp *pointer(%rip)
    {6, {0xff, 0x25}, {{2, REF_PC32}}},
    // lea __dyld_private(%rip), %r11; push %r11; jmp *dyld_stub_binder@GOTPCREL(%rip); nop
    {16, {0x4c, 0x8d, 0x1d, [7] = 0x41, 0x53, 0xff, 0x25, [15] = 0x90}, {{3, REF_PC32}, {11, REF_PC32, 1}}},
    // push $bind; jmp head
    {10, {0x68, [5] = 0xe9}, {{6, REF_PC32}}},
    .align_log2 = 1,
    .bind_field = 1,
};

static const StubCode arm_code = {
    // adrp x16, pointer; ldr x16, [x16, pointer]; br x16
    {12,
     {WORD(0x90000010), WORD(0xf9400210), WORD(0xd61f0200)},
     {{0, REF_ARM_PAGE}, {4, REF_ARM_PAGE_OFFSET}}},
    // x17 = &__dyld_private; stp x16, x17, [sp, -16]!; and a stub for dyld_stub_binder
    {24,
     {WORD(0x90000011), WORD(0x91000231), WORD(0xa9bf47f0), WORD(0x90000010), WORD(0xf9400210),
      WORD(0xd61f0200)},
     {{0, REF_ARM_PAGE}, {4, REF_ARM_PAGE_OFFSET}, {12, REF_ARM_PAGE, 1}, {16, REF_ARM_PAGE_OFFSET, 1}}},
    // ldr w16, 1f; b head; 1: .long bind
    {12, {WORD(0x18000050), WORD(0x14000000)}, {{4, REF_ARM_BRANCH}}},
    .align_log2 = 2,
    .bind_field = 8,
};

// x17 = &pointer; ldr x16, [x17]; braa x16, x17
static const Template authenticating_stub = {
    16,
    {WORD(0x90000011), WORD(0x91000231), WORD(0xf9400230), WORD(0xd71f0a11)},
    {{0, REF_ARM_PAGE}, {4, REF_ARM_PAGE_OFFSET}}};

static const StubCode *stub_code(const MachoLink *link)
{
    return link->target.arch == MACHO_X86_64 ? &x86_code : &arm_code;
}

static void fill_code(MachoLink *link, Atom *atom, const Template *template, Atom *first, Atom *second)
{
    atom->data = template->bytes;
    atom->size = template->size;
    while (atom->reloc_count < COUNT_OF(template->fields) && template->fields[atom->reloc_count].kind)
        atom->reloc_count++;
    atom->relocs = NEW_ARRAY(link->arena, MachoReloc, atom->reloc_count);
    for (uint32_t i = 0; i < atom->reloc_count; i++) {
        uint8_t kind = template->fields[i].kind;
        atom->relocs[i] = (MachoReloc){template->fields[i].offset, kind, .to_atom = true,
                                       .atom = template->fields[i].target ? second : first,
                                       .addend = kind == REF_PC32 ? -4 : 0};
    }
}

static Atom *fill_pointer(MachoLink *link, Atom *atom, MachoReloc reloc)
{
    atom->size = MACHO_POINTER_SIZE;
    atom->relocs = NEW(link->arena, MachoReloc);
    *atom->relocs = reloc;
    atom->reloc_count = 1;
    return atom;
}

static unsigned table_behind_stubs(const MachoLink *link)
{
    return link->target.arch == MACHO_ARM64E ? TABLE_AUTH_GOT
           : link->stub_binder               ? TABLE_LAZY_POINTERS
                                             : TABLE_GOT;
}

// A weak definition is chosen at launch, so its lazy pointer is bound then.
static bool is_bound_lazily(const MachoLink *link, const MachoSymbol *symbol)
{
    return !link->options->bind_at_load && !(symbol_flags(symbol) & SYM_WEAK);
}

static void list_symbols(MachoLink *link)
{
    VEC_PUSH(link->arena, &link->linkages, (Linkage){0});
    uint32_t import_count = 0;
    VEC_EACH (place, &link->scanned) {
        MachoSymbol *symbol = *place;
        uint32_t flags = symbol_flags(symbol);
        symbol->linkage = link->linkages.count;
        VEC_PUSH(link->arena, &link->linkages,
                 (Linkage){symbol, .import = flags & SYM_BOUND ? import_count++ : 0});
        bool is_in[TABLE_COUNT] = {[TABLE_STUBS] = flags & SYM_NEEDS_STUB,
                                   [TABLE_GOT] = flags & SYM_NEEDS_GOT,
                                   [TABLE_AUTH_GOT] = flags & SYM_NEEDS_AUTH_GOT};
        is_in[table_behind_stubs(link)] |= is_in[TABLE_STUBS];
        for (unsigned i = 0; i < TABLE_COUNT; i++)
            if (is_in[i])
                VEC_PUSH(link->arena, &link->tables->sections[i].symbols, symbol);
    }
}

static Atom *add_table(MachoLink *link, unsigned which, const char *segment_name, const char *name,
                       uint32_t flags, unsigned align_log2)
{
    IndirectSection *table = &link->tables->sections[which];
    if (!table->symbols.count)
        return NULL;
    table->section = macho_add_section(link, segment_name, name, flags, align_log2, table->symbols.count);
    return table->section->atoms;
}

static void add_got_slots(MachoLink *link)
{
    Atom *slot = add_table(link, TABLE_AUTH_GOT, "__DATA", "__auth_got", S_NON_LAZY_SYMBOL_POINTERS, 3);
    VEC_EACH (symbol, &link->tables->sections[TABLE_AUTH_GOT].symbols)
        link->linkages.items[(*symbol)->linkage].auth_got = fill_pointer(
            link, slot++, (MachoReloc){.kind = REF_AUTH_POINTER, .uses_address = true, .symbol = *symbol});
    slot = add_table(link, TABLE_GOT, "__DATA", "__got", S_NON_LAZY_SYMBOL_POINTERS, 3);
    VEC_EACH (symbol, &link->tables->sections[TABLE_GOT].symbols)
        link->linkages.items[(*symbol)->linkage].got =
            fill_pointer(link, slot++, (MachoReloc){.kind = REF_POINTER, .symbol = *symbol});
}

// Returns the first lazy pointer.
static Atom *add_lazy_pointers(MachoLink *link)
{
    MachoTables *tables = link->tables;
    const StubCode *code = stub_code(link);
    uint32_t count = tables->sections[TABLE_LAZY_POINTERS].symbols.count;
    Atom *pointers =
        add_table(link, TABLE_LAZY_POINTERS, "__DATA", "__la_symbol_ptr", S_LAZY_SYMBOL_POINTERS, 3);
    if (!count)
        return NULL;
    Atom *cache = macho_add_section(link, "__DATA", "__data", S_REGULAR, 3, 1)->atoms;
    cache->size = MACHO_POINTER_SIZE;
    macho_add_local_symbol(link, "__dyld_private", cache, 0);
    Atom *head =
        macho_add_section(link, "__TEXT", "__stub_helper", MACHO_CODE_FLAGS, code->align_log2, count + 1)
            ->atoms;
    fill_code(link, head, &code->helper_head, cache, symbol_linkage(link, link->stub_binder)->got);
    tables->helper_code = NEW_ARRAY(link->arena, uint8_t, (size_t)count * code->helper.size);
    for (size_t i = 0; i < count; i++) {
        MachoSymbol *symbol = tables->sections[TABLE_LAZY_POINTERS].symbols.items[i];
        if (!is_bound_lazily(link, symbol)) {
            fill_pointer(link, &pointers[i], (MachoReloc){.kind = REF_POINTER, .symbol = symbol});
            continue;
        }
        Atom *helper = &head[i + 1];
        fill_code(link, helper, &code->helper, head, NULL);
        helper->data = memcpy(tables->helper_code + i * helper->size, helper->data, helper->size);
        fill_pointer(link, &pointers[i], (MachoReloc){.kind = REF_POINTER, .to_atom = true, .atom = helper});
    }
    return pointers;
}

void macho_add_tables(MachoLink *link)
{
    link->tables = NEW(link->arena, MachoTables);
    list_symbols(link);
    add_got_slots(link);
    bool authenticates = link->target.arch == MACHO_ARM64E;
    const StubCode *code = stub_code(link);
    Atom *stub = add_table(link, TABLE_STUBS, "__TEXT", authenticates ? "__auth_stubs" : "__stubs",
                           S_SYMBOL_STUBS | MACHO_CODE_FLAGS, code->align_log2);
    Atom *lazy_pointer = add_lazy_pointers(link);
    VEC_EACH (symbol, &link->tables->sections[TABLE_STUBS].symbols) {
        Linkage *linkage = &link->linkages.items[(*symbol)->linkage];
        Atom *pointer = authenticates ? linkage->auth_got : lazy_pointer ? lazy_pointer++ : linkage->got;
        linkage->stub = stub++;
        fill_code(link, linkage->stub, authenticates ? &authenticating_stub : &code->stub, pointer, NULL);
    }
}

Bytes macho_encode_lazy_binds(const MachoLink *link, Arena *arena, const FixupTable *table)
{
    const IndirectSection *lazy = &link->tables->sections[TABLE_LAZY_POINTERS];
    const StubCode *code = stub_code(link);
    TextBuffer stream = {0};
    for (size_t i = 0; i < lazy->symbols.count; i++) {
        if (!is_bound_lazily(link, lazy->symbols.items[i]))
            continue;
        const FixupImport *import = &table->imports[symbol_linkage(link, lazy->symbols.items[i])->import];
        store_le32(link->tables->helper_code + i * code->helper.size + code->bind_field,
                   dyld_info_add_lazy_bind(arena, &stream, table, lazy->section->atoms[i].address, import));
    }
    return stream_finish(arena, &stream);
}
