#include "elf/input/dependents.h"

#include "base/bisect.h"
#include "base/sort.h"
#include "elf/input/object.h"

static void tie(Worker *worker, InputFile *file, InputSection *owner, const InputSection *dependent)
{
    owner->traits |= TRAIT_HAS_DEPENDENTS;
    VEC_PUSH(&worker->arena, &file->dependents,
             (Dependent){(uint32_t)(owner - file->sections), (uint32_t)(dependent - file->sections)});
}

static int compare_owners(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(((const Dependent *)a)->owner, ((const Dependent *)b)->owner);
}

static void sort_dependents(Worker *worker, InputFile *file)
{
    sort_stable(&worker->arena, file->dependents.items, file->dependents.count, sizeof(Dependent),
                compare_owners, NULL);
}

static bool is_passenger(const InputFile *file, const InputSection *member)
{
    if (!(member->flags & SHF_ALLOC))
        return true;
    const ElfSection *header = &file->headers[member->index];
    const char *name = name_in_table(file->section_names, header->name);
    return !(member->flags & SHF_LINK_ORDER) &&
           (header->type == SHT_NOTE || (name[0] != '.' && is_c_identifier(name)));
}

// Every loaded member keeps the first passenger, and that keeps the others.
static void tie_passengers(const Link *link, Worker *worker, InputFile *file, const ElfSection *group)
{
    InputSection *first = NULL;
    bool has_loaded = false;
    for (uint64_t i = 1; i < group->size / 4; i++) {
        InputSection *member = file_section(file, group_member(link, file, group, i));
        has_loaded |= member && (member->flags & SHF_ALLOC);
        if (member && !first && RELAXED(member->state) != SECTION_DISCARDED && is_passenger(file, member))
            first = member;
    }
    if (!first || !has_loaded)
        return;
    for (uint64_t i = 1; i < group->size / 4; i++) {
        InputSection *member = file_section(file, group_member(link, file, group, i));
        if (!member)
            continue;
        // A loaded passenger is not marked, as __start_NAME keeps it too.
        if (!(member->flags & SHF_ALLOC))
            member->traits |= TRAIT_IS_DEPENDENT;
        else if (member != first)
            tie(worker, file, member, first);
        if (member != first && is_passenger(file, member))
            tie(worker, file, first, member);
    }
    // --icf folds a dependent along with its owner, unless it has dependents too. Each entry in a table
    // counts.
    if (first->flags & SHF_ALLOC)
        first->traits |= TRAIT_HAS_DEPENDENTS;
}

void find_dependents(const Link *link, Worker *worker, InputFile *file, const IndexList *ordered,
                     bool has_passengers)
{
    VEC_EACH (index, ordered) {
        InputSection *section = file_section(file, *index);
        InputSection *owner = file_section(file, file->headers[*index].link);
        if (section && owner) {
            section->traits |= TRAIT_IS_DEPENDENT;
            tie(worker, file, owner, section);
        }
    }
    if (has_passengers && link->options->gc_sections)
        VEC_EACH (group, &file->groups)
            tie_passengers(link, worker, file, &file->headers[group->header]);
    sort_dependents(worker, file);
}

// The members make a ring, in which each keeps the next.
static void tie_ring(const Link *link, Worker *worker, InputFile *file, const ElfSection *header)
{
    InputSection *first = NULL, *previous = NULL;
    for (uint64_t i = 1; i < header->size / 4; i++) {
        InputSection *member = file_section(file, group_member(link, file, header, i));
        if (!member || RELAXED(member->state) == SECTION_DISCARDED)
            continue;
        if (previous)
            tie(worker, file, previous, member);
        first = first ? first : member;
        previous = member;
    }
    if (previous != first)
        tie(worker, file, previous, first);
}

void tie_whole_groups(const Link *link, Worker *worker, InputFile *file)
{
    VEC_EACH (group, &file->groups)
        if (file->headers[group->header].type == SHT_GROUP)
            tie_ring(link, worker, file, &file->headers[group->header]);
    sort_dependents(worker, file);
}

void discard_dependents(const InputFile *file)
{
    VEC_EACH (pair, &file->dependents) {
        InputSection *dependent = &file->sections[pair->dependent];
        if ((dependent->flags & SHF_LINK_ORDER) &&
            RELAXED(file->sections[pair->owner].state) == SECTION_DISCARDED)
            atomic_store_explicit(&dependent->state, SECTION_DISCARDED, memory_order_relaxed);
    }
}

uint32_t first_dependent(const InputFile *file, const InputSection *section)
{
    uint32_t owner = (uint32_t)(section - file->sections), index = 0;
    BISECT(index, file->dependents.count, file->dependents.items[index].owner < owner);
    return index;
}
