// .symtab in a patched output. Each file has a range of the locals and of the names. The globals follow
// the locals in no order, one entry to a symbol, and those in the way are moved as the locals grow.
#include "elf/relink/relink.h"

#include "elf/synthetic/symbol_table.h"

#define ENTRY sizeof(ElfSymbol)

static uint64_t entry_offset(Relink *relink, uint64_t index)
{
    return open_space(relink, relink->state.header.symbol_table)->stored.file_offset + index * ENTRY;
}

static bool has_unowned_name(const StoredSymbol *symbol)
{
    return symbol->listed && !(symbol->flags & (IS_DEFINED | IS_DISCARDED));
}

static bool is_listed_unowned(Relink *relink, const Subject *subject)
{
    const StoredSymbol *symbol = symbol_of(relink, subject);
    return !symbol->owner && !(symbol->marks & MARK_IS_LINKERS) &&
           global_symbol_share(relink->link, subject->binding->flags) == SHARE_GLOBAL_SYMBOLS;
}

// A full link puts an undefined symbol's name among those of the first file to mention it.
void keep_unowned_names(Relink *relink)
{
    VEC_EACH (place, &relink->subjects) {
        const StoredSymbol *symbol = symbol_of(relink, *place);
        if (!has_unowned_name(symbol) || symbol->library || !is_listed_unowned(relink, *place))
            continue;
        Space *names = open_space(relink, relink->state.header.symbol_names);
        uint64_t offset =
            min_u64(patch_load(&relink->output, entry_offset(relink, symbol->listed), 4), names->stored.size);
        const char *name = (const char *)patch_view(&relink->output, names->stored.file_offset + offset,
                                                    names->stored.size - offset);
        if (name)
            space_take_at(relink, names, offset, strnlen(name, names->stored.size - offset) + 1, 1,
                          &(Range){0});
    }
}

// ---- Which global is where ----

static uint32_t listed_at(Relink *relink, uint64_t index)
{
    return *(const uint32_t *)state_record(&relink->state, TABLE_LISTED, index);
}

static void set_listed(Relink *relink, uint32_t number, uint32_t index)
{
    Subject *subject = name_map_get(&relink->subjects_by_number, &number, sizeof number);
    StoredSymbol symbol = *stored_symbol(&relink->state, number);
    symbol.listed = index;
    if (subject)
        subject->listed = index;
    else
        state_put(&relink->state, TABLE_SYMBOLS, number, &symbol);
    state_put(&relink->state, TABLE_LISTED, index, &number);
}

typedef struct {
    uint64_t first, end;
} Span;

static bool holds(Span span, uint64_t index)
{
    return index >= span.first && index < span.end;
}

// Lists the indices of one span that are not in another.
static void add_difference(Relink *relink, IndexList *list, Span span, Span other)
{
    for (uint64_t index = span.first; index < span.end; index++) {
        if (holds(other, index))
            index = other.end - 1;
        else
            VEC_PUSH(relink->arena, list, (uint32_t)index);
    }
}

static bool is_wanted(Relink *relink, const Subject *subject)
{
    const StoredSymbol *symbol = symbol_of(relink, subject);
    if (subject->is_local)
        return global_symbol_share(relink->link, subject->binding->flags) == SHARE_GLOBAL_SYMBOLS;
    if (symbol->owner || (symbol->marks & MARK_IS_LINKERS))
        return subject->listed;
    return is_listed_unowned(relink, subject) && (has_unowned_name(symbol) || subject->id || symbol->library);
}

static void arrange_globals(Relink *relink, Space *table)
{
    Span old = {relink->state.header.first_global, table->stored.size / ENTRY};
    IndexList vacated = {0}, added = {0}, vacant = {0}, displaced = {0};
    VEC_EACH (place, &relink->subjects) {
        Subject *subject = *place;
        if (is_wanted(relink, subject) && !subject->listed) {
            VEC_PUSH(relink->arena, &added, subject->number);
        } else if (subject->listed && !is_wanted(relink, subject)) {
            VEC_PUSH(relink->arena, &vacated, subject->listed);
            state_put(&relink->state, TABLE_LISTED, subject->listed, &(uint32_t){0});
            subject->listed = 0;
        }
    }
    Span new = {space_end(table) / ENTRY};
    new.end = new.first + (old.end - old.first) + added.count - vacated.count;
    if (old.end < old.first + vacated.count || new.end > table->stored.capacity / ENTRY) {
        give_up(relink, ".symtab outgrew its reserve");
        return;
    }
    VEC_EACH (index, &vacated)
        if (holds(new, *index))
            VEC_PUSH(relink->arena, &vacant, *index);
    add_difference(relink, &vacant, new, old);
    add_difference(relink, &displaced, old, new);
    uint32_t next = 0;
    VEC_EACH (index, &displaced) {
        ElfSymbol entry;
        if (!listed_at(relink, *index) || next == vacant.count)
            continue;
        patch_read(&relink->output, entry_offset(relink, *index), &entry, ENTRY);
        patch_write(&relink->output, entry_offset(relink, vacant.items[next]), &entry, ENTRY);
        set_listed(relink, listed_at(relink, *index), vacant.items[next++]);
    }
    if (vacant.count - next != added.count)
        give_up(relink, STATE_IS_DAMAGED);
    for (uint32_t i = 0; i < added.count && next < vacant.count; i++)
        set_listed(relink, added.items[i], vacant.items[next++]);
    relink->state.header.first_global = (uint32_t)new.first;
    table->trailer = (new.end - new.first) * ENTRY;
    set_section_field(relink, table->index, offsetof(ElfSection, info), new.first);
}

// ---- Entries ----

static void write_file_symbols(Relink *relink, const Participant *participant)
{
    const Link *link = relink->link;
    const InputFile *file = participant->file;
    const uint64_t *size = file->tally->size;
    uint8_t *bytes =
        scratch_get(relink->arena, &worker_state(link, relink->worker)->temporary,
                    max_u64(size[SHARE_SYMBOL_NAMES],
                            max_u64(size[SHARE_LOCAL_SYMBOLS], size[SHARE_GLOBAL_SYMBOLS]) * ENTRY));
    write_symbol_names(link, relink->worker, file, SHARE_SYMBOL_NAMES, bytes);
    patch_write(&relink->output, participant->symbol_names, bytes, size[SHARE_SYMBOL_NAMES]);
    write_symbols(link, relink->worker, file, SHARE_LOCAL_SYMBOLS, bytes);
    patch_write(&relink->output, participant->local_symbols, bytes, size[SHARE_LOCAL_SYMBOLS] * ENTRY);
    write_symbols(link, relink->worker, file, SHARE_GLOBAL_SYMBOLS, bytes);
    for (uint32_t i = 0; i < file->owned_count; i++) {
        const Subject *subject = relink->subject_of.items[file->owned[i].id];
        if (subject->listed) {
            patch_write(&relink->output, entry_offset(relink, subject->listed), bytes, ENTRY);
            bytes += ENTRY;
        }
    }
}

static void write_other_symbol(Relink *relink, const Subject *subject, uint32_t name)
{
    const StoredSymbol *symbol = symbol_of(relink, subject);
    uint64_t offset = entry_offset(relink, subject->listed);
    if (symbol->marks & MARK_IS_LINKERS) {
        offset += offsetof(ElfSymbol, value);
        patch_store(&relink->output, offset,
                    patch_load(&relink->output, offset, 8) + subject->address - symbol->address, 8);
        return;
    }
    ElfSymbol entry = describe_unowned(relink, subject);
    entry.name = name;
    if (!has_unowned_name(symbol) || subject->changes_version) {
        const char *text = subject_name(relink, subject), *version = import_version(relink, subject);
        entry.name = add_string(relink, open_space(relink, relink->state.header.symbol_names),
                                arena_format(relink->arena, "%s%s%s", text ? text : "", version ? "@" : "",
                                             version ? version : ""));
    }
    patch_write(&relink->output, offset, &entry, ENTRY);
}

void update_symbol_table(Relink *relink)
{
    if (!relink->state.header.symbol_table)
        return;
    arrange_globals(relink, open_space(relink, relink->state.header.symbol_table));
    if (relink->reason)
        return;
    VEC_EACH (participant, &relink->participants)
        if ((*participant)->file)
            write_file_symbols(relink, *participant);
    VEC_EACH (subject, &relink->subjects)
        if ((*subject)->listed && !symbol_of(relink, *subject)->owner)
            write_other_symbol(
                relink, *subject,
                (uint32_t)patch_load(&relink->output, entry_offset(relink, (*subject)->listed), 4));
}
