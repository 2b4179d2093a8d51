#include "elf/arch/landing_pads.h"

#include "elf/arch/x86_64.h"
#include "elf/input/contents.h"
#include "elf/reloc/referent.h"
#include "elf/resolve/resolve.h"
#include "elf/select/frames.h"
#include "elf/synthetic/slots.h"

#define FOUR_BYTE_NOP "\x0f\x1f\x40\x00"
#define PAD_SIZE 4

// Pads are known by address, since a function may have several names.
typedef struct {
    uint64_t address;
    InputSection *section;
    bool is_needed;
} Pad;

typedef struct {
    Link *link;
    VEC(Pad *) pads;
    NameMap by_address;
} Survey;

static void find_pads(Survey *survey, const InputFile *file)
{
    Link *link = survey->link;
    for (uint32_t i = 0; i < file->owned_count; i++) {
        const Binding *binding = &link->bindings[file->owned[i].id];
        InputSection *section = link->defining_sections[file->owned[i].id];
        if (!section || !section_is_live(section) || section->kind != SECTION_REGULAR ||
            (~section->flags & (SHF_ALLOC | SHF_EXECINSTR)) || !(binding->flags & IS_FUNCTION))
            continue;
        uint64_t offset = binding->address - section_address(link, section);
        if (!range_fits(offset, PAD_SIZE, section->size) ||
            memcmp(section->data + offset, END_BRANCH, PAD_SIZE) != 0)
            continue;
        Pad *pad = NEW(link->arena, Pad);
        *pad = (Pad){binding->address, section};
        void **known = name_map_at(link->arena, &survey->by_address, &pad->address, sizeof pad->address);
        if (!*known) {
            *known = pad;
            VEC_PUSH(link->arena, &survey->pads, pad);
        }
    }
}

static void take_address(const Survey *survey, uint64_t address)
{
    Pad *pad = name_map_get(&survey->by_address, &address, sizeof address);
    if (pad)
        pad->is_needed = true;
}

static void follow_relocs(const Survey *survey, const InputFile *file, const ElfReloc *relocs, uint32_t count,
                          bool is_code)
{
    const Link *link = survey->link;
    for (const ElfReloc *reloc = relocs; reloc < relocs + count; reloc++) {
        if (reloc->symbol >= file->symbol_count || (is_code && reloc->type == R_X86_64_PLT32))
            continue;
        uint64_t symbol = find_referent(link, file, reloc->symbol, reloc->addend).address;
        take_address(survey, symbol);
        take_address(survey, symbol + (uint64_t)reloc->addend);
        // A distance in code counts from the end of its field.
        take_address(survey, symbol + (uint64_t)reloc->addend + 4);
    }
}

// Within one section the assembler may have resolved `lea f(%rip)`. Other bytes that look so do no harm.
static void follow_resolved_loads(const Survey *survey, const InputSection *section)
{
    enum { LENGTH = 6 };
    uint64_t start = section_address(survey->link, section);
    for (uint64_t i = 0; i + LENGTH <= section->size; i++) {
        const uint8_t *code = section->data + i;
        int64_t distance = sign_extend(load_le32(code + 2), 32);
        if (code[0] == OP_LEA && is_bare_displacement(code[1]) &&
            i + LENGTH + (uint64_t)distance < section->size)
            take_address(survey, start + i + LENGTH + (uint64_t)distance);
    }
}

static void follow_file(const Survey *survey, const InputFile *file)
{
    const Link *link = survey->link;
    for (uint32_t i = 0; i < file->owned_count; i++)
        if (link->bindings[file->owned[i].id].flags & (IS_EXPORTED | IS_IFUNC))
            take_address(survey, link->bindings[file->owned[i].id].address);
    for (const InputSection *section = file->sections; section < file->sections + file->section_count;
         section++) {
        if (!section_is_live(section) || section->kind != SECTION_REGULAR || !(section->flags & SHF_ALLOC))
            continue;
        bool is_code = section->flags & SHF_EXECINSTR;
        follow_relocs(survey, file, section_relocs(link, link->worker, section, section->data, section->size),
                      section->reloc_count, is_code);
        if (is_code)
            follow_resolved_loads(survey, section);
    }
    // The unwinder calls personality routines.
    for (uint32_t i = 0; file->frames && i < file->frames->cies.count; i++) {
        RelocRun run = frame_record_relocs(file, &file->frames->cies.items[i].record);
        follow_relocs(survey, file, run.relocs, run.count, false);
    }
}

void remove_needless_landing_pads(Link *link)
{
    if (link->target->machine != EM_X86_64) {
        diag_error(link->worker, 0, "unsupported option: -z rewrite-endbr (only for x86-64)");
        return;
    }
    Survey survey = {link};
    VEC_EACH (file, &link->objects)
        find_pads(&survey, *file);
    VEC_EACH (file, &link->objects)
        follow_file(&survey, *file);
    // These include the entry point, _init and _fini, and what scripts use.
    VEC_EACH (id, &link->resolver->kept)
        take_address(&survey, link->bindings[*id].address);
    VEC_EACH (slots, &link->slots->symbols)
        if (slots->binding->flags & IS_IFUNC)
            take_address(&survey, slots->resolver);

    NameMap copies = {0};
    VEC_EACH (entry, &survey.pads) {
        Pad *pad = *entry;
        InputSection *section = pad->section;
        if (pad->is_needed)
            continue;
        void **copy = name_map_at(link->arena, &copies, (const void *)&pad->section, sizeof(InputSection *));
        if (!*copy)
            section->data = *copy =
                memcpy(arena_alloc(link->arena, section->size, 1), section->data, section->size);
        memcpy((uint8_t *)*copy + (pad->address - section_address(link, section)), FOUR_BYTE_NOP, PAD_SIZE);
    }
}
