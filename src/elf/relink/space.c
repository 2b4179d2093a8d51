// The free space of an output section: a sorted list of holes.
#include "elf/relink/relink.h"

#include "base/bisect.h"
#include "elf/relink/fillers.h"
#include "elf/relink/room.h"
#include "elf/synthetic/internal.h"

Space *open_space(Relink *relink, uint64_t output)
{
    State *state = &relink->state;
    if (!output || output >= state_count(state, TABLE_OUTPUTS)) {
        give_up(relink, "the changes need a table that the output does not have");
        output = 0;
    }
    Space *space = &relink->spaces[output];
    if (space->is_open)
        return space;
    space->is_open = true;
    const Filler *filler = filler_by_name(space->name);
    space->smallest_hole = filler ? filler->smallest : 0;
    uint64_t end = 0;
    BLOB_EACH(Hole, hole, state, space->stored.holes)
    {
        if (hole->start < end || hole->end < hole->start || hole->end > space->stored.capacity)
            give_up(relink, STATE_IS_DAMAGED);
        else
            VEC_PUSH(relink->arena, &space->holes, (OpenHole){hole->start, end = hole->end});
    }
    if (!space->holes.count)
        VEC_PUSH(relink->arena, &space->holes, (OpenHole){0});
    space->trailer = space->stored.size - space_end(space);
    return space;
}

Space *synthetic_space(Relink *relink, SyntheticKind kind)
{
    return open_space(relink, synthetic_output_index(relink->link, kind));
}

Space *space_named(Relink *relink, const char *name)
{
    uint32_t index = state_count(&relink->state, TABLE_OUTPUTS);
    while (--index && !same_text(relink->spaces[index].name, name))
        continue;
    return open_space(relink, index);
}

uint64_t space_end(const Space *space)
{
    return VEC_LAST(&space->holes)->start;
}

// The first hole that ends at or after the offset. The reserve is the last resort.
static uint32_t hole_from(const Space *space, uint64_t offset)
{
    uint32_t index = 0;
    BISECT(index, space->holes.count - 1, space->holes.items[index].end < offset);
    return index;
}

static void insert_hole(Relink *relink, Space *space, uint32_t index, OpenHole hole)
{
    VEC_RESERVE(relink->arena, &space->holes, 1);
    OpenHole *place = &space->holes.items[index];
    memmove(place + 1, place, (space->holes.count++ - index) * sizeof *place);
    *place = hole;
}

static void remove_hole(Space *space, uint32_t index)
{
    OpenHole *place = &space->holes.items[index];
    memmove(place, place + 1, (--space->holes.count - index) * sizeof *place);
}

void space_free(Relink *relink, Space *space, uint64_t offset, uint64_t size)
{
    if (!size)
        return;
    uint32_t index = hole_from(space, offset);
    OpenHole freed = {offset, offset + size, true};
    if (index + 1 < space->holes.count && space->holes.items[index].end == offset) {
        freed.start = space->holes.items[index].start;
        remove_hole(space, index);
    }
    OpenHole *next = &space->holes.items[index];
    if (!range_fits(offset, size, next->start))
        give_up(relink, STATE_IS_DAMAGED);
    else if (next->start == freed.end)
        *next = (OpenHole){freed.start, next->end, true};
    else
        insert_hole(relink, space, index, freed);
}

static bool may_remain(const Space *space, uint64_t size)
{
    return !size || size >= space->smallest_hole;
}

static bool fits_in_hole(const Space *space, const OpenHole *hole, uint64_t offset, uint64_t size)
{
    return offset >= hole->start && range_fits(offset, size, hole->end) &&
           (hole == VEC_LAST(&space->holes) || may_remain(space, hole->end - offset - size));
}

bool space_take_at(Relink *relink, Space *space, uint64_t offset, uint64_t size, uint64_t alignment,
                   Range *taken)
{
    uint32_t index = hole_from(space, offset + 1);
    OpenHole *hole = &space->holes.items[index];
    uint64_t before = offset - hole->start;
    if ((space->stored.address + offset) % alignment || !fits_in_hole(space, hole, offset, size) ||
        (before >= alignment && !may_remain(space, before)))
        return false;
    OpenHole first = {hole->start, offset, true};
    *hole = (OpenHole){offset + size, hole->end, true};
    if (hole->start == hole->end && index + 1 < space->holes.count)
        remove_hole(space, index);
    *taken = (Range){offset, size, space->index};
    if (before >= alignment) {
        insert_hole(relink, space, index, first);
    } else if (before) {
        *taken = (Range){first.start, before + size, space->index};
        VEC_PUSH(relink->arena, &space->padding, (Hole){first.start, offset});
    }
    return true;
}

static bool outgrow(Relink *relink, const Space *space)
{
    return give_up(relink, "%s outgrew its reserve", space->name);
}

// The smallest hole that will do, so that the large ones and the reserve last.
bool space_find(Relink *relink, const Space *space, uint64_t size, uint64_t alignment, uint64_t *offset)
{
    const OpenHole *best = NULL;
    VEC_EACH (hole, &space->holes) {
        uint64_t start = align_up(space->stored.address + hole->start, alignment) - space->stored.address;
        bool is_better =
            !best || (hole != VEC_LAST(&space->holes) && hole->end - hole->start < best->end - best->start);
        if (is_better && fits_in_hole(space, hole, start, size)) {
            best = hole;
            *offset = start;
        }
    }
    return best || outgrow(relink, space);
}

Range space_take(Relink *relink, Space *space, uint64_t size, uint64_t alignment)
{
    Range taken = {0, size, space->index};
    uint64_t offset = 0;
    if (space_find(relink, space, size, alignment, &offset) &&
        !space_take_at(relink, space, offset, size, alignment, &taken))
        outgrow(relink, space);
    return taken;
}

bool space_resize(Relink *relink, Space *space, uint64_t size)
{
    OpenHole *reserve = VEC_LAST(&space->holes);
    if (size > reserve->end)
        return outgrow(relink, space);
    reserve->start = size;
    return true;
}
