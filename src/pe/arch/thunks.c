#include "pe/arch/thunks.h"

#include "base/pool.h"
#include "pe/arch/arm64.h"
#include "pe/resolve/referent.h"

#define REACH_OF_CALL (128 * MIB)

typedef struct {
    int32_t addend;
    uint32_t symbol;
} Thunk;

typedef struct {
    PeSection *section;
    VEC(Thunk) thunks;
    NameMap numbers; // from a Thunk to its place, from 1
} Caller;

typedef struct PeThunks {
    VEC(Caller) callers;
    _Atomic bool grew;
} PeThunks;

static Caller *caller_of(const PeLink *link, const PeSection *section)
{
    return &link->thunks->callers.items[section->thunks - 1];
}

static uint64_t thunk_offset(const PeSection *section, uint32_t index)
{
    return align_up(section->size, 4) + (uint64_t)index * PE_THUNK_SIZE;
}

uint64_t pe_size_with_thunks(const PeLink *link, const PeSection *section)
{
    uint32_t count = caller_of(link, section)->thunks.count;
    return count ? thunk_offset(section, count) : section->size;
}

uint64_t pe_find_thunk(const PeLink *link, const PeSection *section, uint32_t symbol, int64_t addend)
{
    Thunk key = {(int32_t)addend, symbol};
    const uint32_t *number =
        section->thunks ? name_map_get(&caller_of(link, section)->numbers, &key, sizeof key) : NULL;
    return number ? link->image.base + section->rva + thunk_offset(section, *number - 1) : 0;
}

void pe_write_thunks(const PeLink *link, const PeSection *section, uint8_t *to)
{
    const Caller *caller = caller_of(link, section);
    memset(to + section->size, 0, pe_size_with_thunks(link, section) - section->size);
    for (uint32_t i = 0; i < caller->thunks.count; i++) {
        Thunk thunk = caller->thunks.items[i];
        uint64_t offset = thunk_offset(section, i);
        pe_write_arm64_thunk(to + offset,
                             pe_address_of(link, section->file, thunk.symbol) + (uint64_t)thunk.addend,
                             link->image.base + section->rva + offset);
    }
}

static void add_thunk(Arena *arena, Caller *caller, Thunk thunk)
{
    Thunk *key = NEW(arena, Thunk);
    uint32_t *number = NEW(arena, uint32_t);
    VEC_PUSH(arena, &caller->thunks, thunk);
    *key = thunk;
    *number = caller->thunks.count;
    *name_map_at(arena, &caller->numbers, key, sizeof *key) = number;
}

static void check_branches(void *context, Worker *worker, uint32_t index)
{
    const PeLink *link = context;
    Caller *caller = &link->thunks->callers.items[index];
    const PeSection *section = caller->section;
    for (const CoffReloc *reloc = section->relocs; reloc < section->relocs + section->reloc_count; reloc++) {
        const PeRelocSpec *spec = pe_reloc_spec(link->target, reloc->type);
        if (!pe_is_branch(spec) || !pe_reloc_is_sound(section, reloc, spec))
            continue;
        uint64_t target = pe_address_of(link, section->file, reloc->symbol);
        int64_t addend = pe_branch_addend(spec->kind, section->bytes + reloc->offset);
        uint64_t here = link->image.base + section->rva + reloc->offset;
        if (!pe_is_placed(pe_section_of(link, section->file, reloc->symbol)) ||
            pe_branch_reaches(spec->kind, target + (uint64_t)addend - here) ||
            pe_find_thunk(link, section, reloc->symbol, addend))
            continue;
        add_thunk(&worker->arena, caller, (Thunk){(int32_t)addend, reloc->symbol});
        link->thunks->grew = true;
    }
}

// In a small image every call reaches, and only conditional branches need a look.
static void find_callers(PeLink *link)
{
    bool is_large = link->image.size >= REACH_OF_CALL;
    VEC_EACH (output, &link->outputs) {
        for (uint32_t i = 0; (output->flags & COFF_SECTION_EXECUTE) && i < output->members.count; i++) {
            PeSection *section = output->members.items[i];
            bool is_caller = is_large || (section->state & PE_SECTION_BRANCHES);
            if (!is_caller || !section->reloc_count || section->thunks)
                continue;
            VEC_PUSH(link->arena, &link->thunks->callers, (Caller){section});
            section->thunks = link->thunks->callers.count;
        }
    }
}

bool pe_may_need_thunks(PeLink *link)
{
    if (link->target->machine != COFF_MACHINE_ARM64)
        return false;
    if (!link->thunks)
        link->thunks = NEW(link->arena, PeThunks);
    find_callers(link);
    return link->thunks->callers.count;
}

bool pe_add_thunks(PeLink *link)
{
    link->thunks->grew = false;
    parallel_for(link->worker, "check branches", link->thunks->callers.count, check_branches, link);
    return link->thunks->grew;
}
