// Thunks for arm64, whose branches reach 128 MiB. The code is cut into stretches, and an island after each
// holds the thunks for that stretch's branches. A thunk reaches 4 GiB, so it never needs another.
#include "base/pool.h"
#include "macho/layout/layout.h"

// Short enough to share the work out, and to leave an island ample room.
#define STRETCH_SIZE (16 * MIB)

typedef struct {
    const Atom *atom;
    int64_t offset;
} __attribute__((packed)) Destination;

typedef struct {
    Atom atom;
    MachoReloc relocs[2];
    Destination destination;
    const char *callee; // or null
} Thunk;

typedef struct {
    MachoSection *section; // the thunks'
    Atom **atoms;
    uint32_t atom_count, named_count;
    VEC(Thunk *) thunks;
    NameMap by_destination;
} Stretch;

struct Islands {
    const MachoLink *link;
    VEC(Stretch) stretches;
};

static Thunk *new_thunk(Arena *arena, Stretch *stretch, Atom *target, int64_t offset)
{
    // adrp x16, target; add x16, x16, target; br x16
    static const uint8_t code[] = {0x10, 0, 0, 0x90, 0x10, 0x02, 0, 0x91, 0, 0x02, 0x1f, 0xd6};
    Thunk *thunk = NEW(arena, Thunk);
    *thunk = (Thunk){{code, thunk->relocs, stretch->section, .size = sizeof code, .reloc_count = 2,
                      .flags = ATOM_LIVE, .align_log2 = 2},
                     {{0, REF_ARM_PAGE, true, .atom = target, offset},
                      {4, REF_ARM_PAGE_OFFSET, true, .atom = target, offset}},
                     {target, offset}};
    *name_map_at(arena, &stretch->by_destination, &thunk->destination, sizeof(Destination)) = thunk;
    VEC_PUSH(arena, &stretch->thunks, thunk);
    return thunk;
}

static void extend_branch(const MachoLink *link, Arena *arena, Stretch *stretch, const Atom *atom,
                          MachoReloc *reloc)
{
    int64_t offset = 0;
    Atom *target =
        reloc_uses_stub(reloc) ? symbol_linkage(link, reloc->symbol)->stub : reloc_target(reloc, &offset);
    if (!target || target->section == stretch->section)
        return;
    uint64_t distance = target->address + (uint64_t)offset - (atom->address + reloc->offset);
    if (sign_extend(distance, ARM_BRANCH_BITS) == (int64_t)distance)
        return;
    Thunk *thunk =
        name_map_get(&stretch->by_destination, &(Destination){target, offset}, sizeof(Destination));
    if (!thunk) {
        thunk = new_thunk(arena, stretch, target, offset);
        thunk->callee = reloc->to_atom ? NULL : reloc->symbol->name;
    }
    *reloc = (MachoReloc){reloc->offset, REF_ARM_BRANCH, true, .atom = &thunk->atom};
}

static void extend_stretch(void *context, Worker *worker, uint32_t index)
{
    const Islands *islands = context;
    Stretch *stretch = &islands->stretches.items[index];
    for (uint32_t i = 0; i < stretch->atom_count; i++) {
        const Atom *atom = stretch->atoms[i];
        for (uint32_t j = 0; j < atom->reloc_count; j++)
            if (atom->relocs[j].kind == REF_ARM_BRANCH)
                extend_branch(islands->link, &worker->arena, stretch, atom, &atom->relocs[j]);
    }
}

static bool is_code_in_reach(const MachoLink *link)
{
    uint64_t start = UINT64_MAX, end = 0;
    VEC_EACH (output, &link->outputs) {
        if (macho_is_code((*output)->flags)) {
            start = min_u64(start, (*output)->address);
            end = (*output)->address + (*output)->size;
        }
    }
    return !end || end - start < (uint64_t)1 << (ARM_BRANCH_BITS - 1);
}

static Islands *cut_stretches(MachoLink *link)
{
    Islands *islands = NEW(link->arena, Islands);
    islands->link = link;
    VEC_EACH (place, &link->outputs) {
        MachoOutput *output = *place;
        if (!macho_is_code(output->flags))
            continue;
        MachoSection *section =
            macho_add_section(link, output->segment_name, output->name, output->flags, 2, 0);
        section->output = output;
        Stretch *stretch = NULL;
        VEC_EACH (atom, &output->atoms) {
            if (!stretch || (*atom)->address + (*atom)->size - stretch->atoms[0]->address > STRETCH_SIZE) {
                VEC_PUSH(link->arena, &islands->stretches, (Stretch){section, atom});
                stretch = VEC_LAST(&islands->stretches);
            }
            stretch->atom_count++;
        }
    }
    return islands;
}

// The stretches point into the outputs' first lists, so each round makes new ones.
static void insert_islands(MachoLink *link, const Islands *islands)
{
    VEC_EACH (stretch, &islands->stretches)
        stretch->section->output->atoms = (AtomList){0};
    VEC_EACH (stretch, &islands->stretches) {
        AtomList *atoms = &stretch->section->output->atoms;
        for (uint32_t i = 0; i < stretch->atom_count; i++)
            VEC_PUSH(link->arena, atoms, stretch->atoms[i]);
        VEC_EACH (thunk, &stretch->thunks)
            VEC_PUSH(link->arena, atoms, &(*thunk)->atom);
    }
}

bool macho_add_thunks(MachoLink *link, Islands **islands)
{
    if (is_code_in_reach(link))
        return false;
    if (!*islands)
        *islands = cut_stretches(link);
    parallel_for(link->worker, "extend branches", (*islands)->stretches.count, extend_stretch, *islands);
    bool has_grown = false;
    VEC_EACH (stretch, &(*islands)->stretches) {
        for (; stretch->named_count < stretch->thunks.count; has_grown = true) {
            Thunk *thunk = stretch->thunks.items[stretch->named_count++];
            if (thunk->callee)
                macho_add_local_symbol(link, arena_format(link->arena, "%s.island", thunk->callee),
                                       &thunk->atom, 0);
        }
    }
    if (has_grown)
        insert_islands(link, *islands);
    return has_grown;
}
