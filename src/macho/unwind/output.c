// Making __unwind_info from the records of the functions that have been placed.
#include "base/diag.h"
#include "base/pool.h"
#include "macho/unwind/unwind.h"
#include "macho/unwind/unwind_info.h"

#define ATOMS_PER_RUN 4096

// There is room for one too many, so that it can be named.
typedef struct {
    MachoSymbol *symbols[MOST_PERSONALITIES + 1];
    uint32_t count;
} Personalities;

// Neighbouring atoms of one output section. Its entries number personalities by its own list.
typedef struct {
    Atom *const *atoms;
    uint32_t atom_count;
    VEC(UnwindEntry) entries;
    Personalities personalities;
    bool looks_ahead; // it needs an address that is settled after the table's size
    bool has_far_lsda;
} Run;

typedef struct UnwindState {
    Atom *atom;
    VEC(Run) runs;
    const MachoOutput *frames;
    Personalities personalities;
    UnwindInfo table; // null bytes if it must be built again after layout
} UnwindState;

static uint32_t personality_number(Personalities *personalities, MachoSymbol *symbol)
{
    uint32_t index = 0;
    while (index < personalities->count && personalities->symbols[index] != symbol)
        index++;
    if (index == personalities->count && index <= MOST_PERSONALITIES)
        personalities->symbols[personalities->count++] = symbol;
    return (uint32_t)min_u64(index + 1, MOST_PERSONALITIES);
}

static bool is_placed_later(const MachoLink *link, const Atom *atom)
{
    return atom->section->output->number > link->unwind->atom->section->output->number;
}

static UnwindEntry make_entry(const MachoLink *link, Run *run, const Atom *atom, const Unwind *unwind)
{
    UnwindEntry entry = {(uint32_t)(atom->address - link->image_base) + unwind->offset, unwind->encoding};
    if (unwind->fde && (unwind->encoding & UNWIND_MODE_MASK) == unwind_dwarf_mode(link->target.arch)) {
        uint64_t offset = unwind->fde->address - link->unwind->frames->address;
        entry.encoding |= offset <= UNWIND_FDE_MASK ? (uint32_t)offset : 0;
    }
    if (unwind->lsda) {
        const Atom *lsda = atom_final(unwind->lsda);
        entry.lsda = (uint32_t)(lsda->address - link->image_base) + unwind->lsda_offset;
        run->looks_ahead |= is_placed_later(link, lsda);
        if (lsda->address - link->image_base + unwind->lsda_offset > UINT32_MAX)
            run->has_far_lsda = true;
    }
    if (unwind->personality)
        entry.personality = personality_number(&run->personalities, unwind->personality);
    return entry;
}

static void list_run(void *context, Worker *worker, uint32_t index)
{
    const MachoLink *link = context;
    Run *run = &link->unwind->runs.items[index];
    for (uint32_t i = 0; i < run->atom_count; i++) {
        const Atom *atom = run->atoms[i];
        const Unwind *unwind = atom->unwind;
        uint32_t start = (uint32_t)(atom->address - link->image_base);
        if (!atom->size)
            continue;
        // Code that has no record must not pass for the end of the function before it.
        if (!unwind || unwind->offset)
            VEC_PUSH(&worker->arena, &run->entries, (UnwindEntry){start});
        for (; unwind; unwind = unwind->next) {
            VEC_PUSH(&worker->arena, &run->entries, make_entry(link, run, atom, unwind));
            uint64_t end = (uint64_t)unwind->offset + unwind->length;
            // An atom that is one function may end in padding, which needs no entry.
            if (!atom->section->file->splits_at_symbols &&
                end < (unwind->next ? unwind->next->offset : atom->size))
                VEC_PUSH(&worker->arena, &run->entries, (UnwindEntry){start + (uint32_t)end});
        }
    }
}

static bool may_hold_functions(const MachoOutput *output)
{
    return macho_is_code(output->flags) && (output->flags & SECTION_TYPE) != S_SYMBOL_STUBS &&
           !same_text(output->name, "__stub_helper") && !same_text(output->name, "__objc_stubs");
}

static void list_entries(MachoLink *link)
{
    UnwindState *state = link->unwind;
    state->runs.count = 0;
    VEC_EACH (place, &link->outputs) {
        const MachoOutput *output = *place;
        for (uint32_t first = 0; may_hold_functions(output) && first < output->atoms.count;
             first += ATOMS_PER_RUN)
            VEC_PUSH(link->arena, &state->runs,
                     (Run){output->atoms.items + first,
                           (uint32_t)min_u64(ATOMS_PER_RUN, output->atoms.count - first)});
    }
    // Records have no gaps between them, so their places are known before the section's.
    for (uint64_t i = 0, offset = 0; state->frames && i < state->frames->atoms.count; i++) {
        state->frames->atoms.items[i]->address = state->frames->address + offset;
        offset += state->frames->atoms.items[i]->size;
    }
    parallel_for(link->worker, "list unwind entries", state->runs.count, list_run, link);
}

static void build_table(MachoLink *link)
{
    UnwindState *state = link->unwind;
    uint32_t count = 0, end = 0;
    VEC_EACH (run, &state->runs)
        count += run->entries.count;
    UnwindEntry *entries = NEW_ARRAY(link->arena, UnwindEntry, count), *next = entries;
    state->personalities.count = 0;
    VEC_EACH (run, &state->runs) {
        uint32_t numbers[MOST_PERSONALITIES + 2] = {0};
        for (uint32_t i = 0; i < run->personalities.count; i++)
            numbers[i + 1] = personality_number(&state->personalities, run->personalities.symbols[i]);
        VEC_EACH (entry, &run->entries)
            *next++ = (UnwindEntry){entry->start, entry->encoding, entry->lsda, numbers[entry->personality]};
        const Atom *last = run->atoms[run->atom_count - 1];
        end = (uint32_t)(last->address - link->image_base) + last->size;
    }
    state->table = unwind_info_build(link->arena, link->target.arch, entries, count, end,
                                     (uint32_t)min_u64(state->personalities.count, MOST_PERSONALITIES));
}

static void measure_table(MachoLink *link)
{
    UnwindState *state = link->unwind;
    list_entries(link);
    bool looks_ahead = false;
    uint32_t count = 0;
    VEC_EACH (run, &state->runs) {
        looks_ahead |= run->looks_ahead || is_placed_later(link, run->atoms[0]);
        count += run->entries.count;
    }
    state->table = (UnwindInfo){.size = unwind_info_largest_size(count)};
    if (!looks_ahead)
        build_table(link);
    state->atom->size = state->table.size;
}

static bool has_unwind_data(const MachoLink *link)
{
    VEC_EACH (file, &link->files)
        for (uint32_t i = 0; i < (*file)->section_count; i++)
            if ((*file)->sections[i].role == ROLE_UNWIND)
                return true;
    return false;
}

void unwind_add_section(MachoLink *link)
{
    if (link->options->no_compact_unwind || !has_unwind_data(link))
        return;
    link->unwind = NEW(link->arena, UnwindState);
    link->unwind->atom = macho_add_section(link, "__TEXT", "__unwind_info", S_REGULAR, 2, 1)->atoms;
    link->unwind->atom->size = unwind_info_largest_size(0);
}

void unwind_prepare_layout(MachoLink *link)
{
    if (!link->unwind)
        return;
    link->unwind->atom->section->output->measure = measure_table;
    VEC_EACH (file, &link->files)
        for (uint32_t i = 0; i < (*file)->section_count && !link->unwind->frames; i++)
            if ((*file)->sections[i].role == ROLE_UNWIND)
                link->unwind->frames = (*file)->sections[i].output;
}

static bool refuse_distance(const MachoLink *link, const char *what)
{
    return diag_error(
        link->worker, 0,
        "%s is more than 4 GiB into the image, where __unwind_info cannot reach\n>>> hint: link with -no_compact_unwind",
        what);
}

// Sections of zeros take no room in the file, and so can push a later segment that far.
static bool check_reach(const MachoLink *link)
{
    VEC_EACH (run, &link->unwind->runs) {
        const Atom *last = run->atoms[run->atom_count - 1];
        const MachoOutput *output = last->section->output;
        if (last->address + last->size - link->image_base > UINT32_MAX)
            return refuse_distance(
                link, arena_format(link->arena, "the code in %s,%s", output->segment_name, output->name));
        if (run->has_far_lsda)
            return refuse_distance(link, "an exception table");
    }
    return true;
}

bool unwind_finish(MachoLink *link)
{
    UnwindState *state = link->unwind;
    if (!state)
        return true;
    if (!state->table.bytes) {
        list_entries(link);
        if (!check_reach(link))
            return false;
        build_table(link);
        uint8_t *padded = arena_alloc(link->arena, state->atom->size, 4);
        memcpy(padded, state->table.bytes, state->table.size);
        state->table = (UnwindInfo){padded, state->atom->size,
                                    padded + (state->table.personalities - state->table.bytes)};
    }
    state->atom->data = state->table.bytes;
    MachoSymbol *const *symbols = state->personalities.symbols;
    if (state->personalities.count > MOST_PERSONALITIES)
        return diag_error(
            link->worker, 0,
            "too many personality routines for __unwind_info, which has room for three: %s, %s, %s and %s",
            symbols[0]->name, symbols[1]->name, symbols[2]->name, symbols[3]->name);
    for (size_t i = 0; i < state->personalities.count; i++) {
        uint64_t offset = personality_slot(link, symbols[i])->address - link->image_base;
        if (offset > UINT32_MAX)
            return refuse_distance(link, "the GOT");
        store_le32(state->table.personalities + 4 * i, offset);
    }
    return true;
}
