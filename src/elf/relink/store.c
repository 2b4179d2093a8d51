// Bringing the state up to date with a patched output.
#include "elf/relink/relink.h"

// ---- Files ----

static void store_mentions(Relink *relink, const Participant *participant)
{
    for (uint32_t i = 0; i < participant->mentions.count; i++) {
        Mention mention = *stored_mention(&relink->state, participant->mentions.items[i]);
        FileMention found = participant->file ? participant->record.mentions.items[i]
                                              : (FileMention){0, mention.flags & MENTION_CLAIMS};
        mention.flags = found.flags;
        mention.first_site = found.site_count ? found.first_site : 0;
        mention.site_count = found.site_count;
        state_put(&relink->state, TABLE_MENTIONS, participant->mentions.items[i], &mention);
        if (found.flags & MENTION_REACHES)
            relink->subject_of.items[found.symbol]->reached_by++;
    }
}

// What the objects say together can change only if one kind of them comes or goes. Adding comes first.
static void count_properties(Relink *relink, FileId id, uint64_t hash, bool adds)
{
    StateHeader *header = &relink->state.header;
    for (size_t i = 0; i < MAX_PROPERTY_KINDS; i++) {
        if (header->properties[i].hash == hash && header->properties[i].files > !adds) {
            header->properties[i].files += adds ? 1 : (uint64_t)-1;
            return;
        }
    }
    give_up(relink, "%s changes the program's properties or its need of an executable stack",
            stored_file_name(relink, id));
}

static void store_file(Relink *relink, const Participant *participant)
{
    State *state = &relink->state;
    const FileRecord *record = &participant->record;
    StoredFile file = *stored_file(state, participant->id);
    store_mentions(relink, participant);
    state_put_blob(state, &file.ranges, participant->ranges.items, participant->ranges.count * sizeof(Range));
    state_put_blob(state, &file.sites, record->sites.items, record->sites.count * sizeof(Site));
    if (participant->file) {
        file.properties = record_properties(participant->file);
        count_properties(relink, participant->id, file.properties, true);
    }
    state_put(state, TABLE_FILES, participant->id, &file);
}

// ---- Symbols ----

static void store_symbol(Relink *relink, const Subject *subject)
{
    State *state = &relink->state;
    StoredSymbol symbol = *symbol_of(relink, subject);
    symbol.address = subject->address;
    symbol.flags = subject->flags;
    symbol.reach_count += subject->reached_by - subject->released;
    symbol.listed = subject->listed;
    symbol.dynamic = subject->dynamic;
    symbol.marks = (uint8_t)((symbol.marks & ~MARK_IS_DEAD) | (subject->is_dead ? MARK_IS_DEAD : 0));
    if (symbol.slots)
        state_put(state, TABLE_SLOTS, symbol.slots, &subject->slots);
    else if (subject->slots.needs)
        symbol.slots = state_add(state, TABLE_SLOTS, &subject->slots);
    state_put(state, TABLE_SYMBOLS, subject->number, &symbol);
}

// ---- Output sections ----

static void store_space(Relink *relink, Space *space)
{
    Hole *holes = NEW_ARRAY(relink->arena, Hole, space->holes.count);
    for (uint32_t i = 0; i < space->holes.count; i++)
        holes[i] = (Hole){space->holes.items[i].start, space->holes.items[i].end};
    state_put_blob(&relink->state, &space->stored.holes, holes, space->holes.count * sizeof *holes);
    if (space->is_reordered)
        store_ordered(relink, space);
    space->stored.size = space_end(space) + space->trailer;
    state_put(&relink->state, TABLE_OUTPUTS, space->index, &space->stored);
}

bool update_state(Relink *relink)
{
    VEC_EACH (participant, &relink->participants)
        store_file(relink, *participant);
    VEC_EACH (participant, &relink->participants)
        if ((*participant)->was_linked)
            count_properties(relink, (*participant)->id, (*participant)->old_properties, false);
    VEC_EACH (subject, &relink->subjects)
        store_symbol(relink, *subject);
    for (uint32_t i = 1; i < relink->link->outputs.count; i++)
        if (relink->spaces[i].is_open)
            store_space(relink, &relink->spaces[i]);
    return still_possible(relink);
}
