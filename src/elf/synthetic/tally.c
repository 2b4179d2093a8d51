#include "elf/synthetic/tally.h"

#include "base/pool.h"
#include "elf/reloc/referent.h"
#include "elf/select/frames.h"
#include "elf/synthetic/dynamic_relocs.h"
#include "elf/synthetic/dynamic_symbols.h"
#include "elf/synthetic/frame_index.h"
#include "elf/synthetic/slots.h"
#include "elf/synthetic/symbol_choice.h"
#include "elf/synthetic/symbol_table.h"

#define LOOK_AHEAD 8

static void tally_owned_symbols(const Link *link, Worker *worker, const InputFile *file)
{
    FileTally *tally = file->tally;
    bool has_symbol_table = link->options->strip != STRIP_ALL;
    for (uint32_t i = 0; i < file->owned_count; i++) {
        const OwnedSymbol *owned = &file->owned[i];
        if (i + LOOK_AHEAD < file->owned_count) {
            __builtin_prefetch(&link->bindings[owned[LOOK_AHEAD].id]);
            __builtin_prefetch((const void *)&link->defining_sections[owned[LOOK_AHEAD].id]);
        }
        Binding *binding = &link->bindings[owned->id];
        uint32_t flags = RELAXED(binding->flags);
        const InputSection *section = link->defining_sections[owned->id];
        if (section && !section_is_live(section)) {
            flags = (flags & ~(uint32_t)(IS_DEFINED | IS_EXPORTED)) | IS_DISCARDED;
            atomic_store_explicit(&binding->flags, flags, memory_order_relaxed);
        }
        if (section && (flags & IS_DEFINED))
            note_gnu_symbol(link, &file->symbols[owned->index]);
        if (flags & NEEDS_SLOTS)
            VEC_PUSH(&worker->arena, &tally->needy, i);
        if (is_dynamic_symbol(link, flags)) {
            tally->size[SHARE_DYNAMIC_SYMBOLS]++;
            tally->size[SHARE_HASHED_SYMBOLS] += is_hashed_symbol(flags);
            tally->size[SHARE_DYNAMIC_NAMES] += dynamic_name(link, file, owned).size + 1;
        }
        if (has_symbol_table)
            tally_global_symbol(link, file, owned, flags);
    }
}

static void tally_file(void *context, Worker *worker, uint32_t position)
{
    const Link *link = context;
    InputFile *file = link->tables->files.items[position];
    FileTally *tally = file->tally;
    tally_owned_symbols(link, worker, file);
    if (file->kind != FILE_OBJECT)
        return;
    if (link->options->strip != STRIP_ALL)
        tally_local_symbols(link, worker, file);
    tally_dynamic_relocs(link, worker, file);
    tally->size[SHARE_FDES] = file->frames ? file->frames->fdes.count : 0;
}

bool tally_files(Link *link)
{
    Tables *tables = link->tables;
    VEC_EACH (file, &link->objects)
        VEC_PUSH(link->arena, &tables->files, *file);
    VEC_EACH (file, &link->libraries)
        VEC_PUSH(link->arena, &tables->files, *file);
    FileTally *tallies = NEW_ARRAY(link->arena, FileTally, tables->files.count);
    for (uint32_t i = 0; i < tables->files.count; i++)
        tables->files.items[i]->tally = &tallies[i];
    if (link->options->retain_symbols_file && !choose_retained_symbols(link))
        return false;
    parallel_for(link->worker, "tally files", tables->files.count, tally_file, link);
    if (link->options->unique_local_names)
        make_local_names_unique(link);

    for (uint32_t i = 0; i < tables->files.count; i++) {
        for (Share share = 0; share < SHARE_COUNT; share++) {
            tallies[i].start[share] = tables->total[share];
            tables->total[share] += tallies[i].size[share];
        }
    }
    if (max_u64(tables->total[SHARE_SYMBOL_NAMES], tables->total[SHARE_DYNAMIC_NAMES]) > INT32_MAX)
        return diag_error(link->worker, 0, "the names of the symbols take more than 2 GiB");
    return true;
}

static uint64_t defined_address(const Link *link, const InputFile *file, const OwnedSymbol *owned)
{
    if (file->kind == FILE_INTERNAL)
        return link->linker_symbols.items[owned->index]->address;
    const InputSection *section = link->defining_sections[owned->id];
    uint64_t value = file->symbols[owned->index].value;
    return section ? address_in_section(link, section, section->kind == SECTION_COMMON ? 0 : value) : value;
}

static void assign_file_addresses(void *context, Worker *worker, uint32_t position)
{
    const Link *link = context;
    const InputFile *file = link->tables->files.items[position];
    for (uint32_t i = 0; i < file->owned_count; i++) {
        const OwnedSymbol *owned = &file->owned[i];
        if (i + LOOK_AHEAD < file->owned_count) {
            __builtin_prefetch(&link->bindings[owned[LOOK_AHEAD].id]);
            __builtin_prefetch((const void *)&link->defining_sections[owned[LOOK_AHEAD].id]);
        }
        Binding *binding = &link->bindings[owned->id];
        if (RELAXED(binding->flags) & IS_DEFINED)
            binding->address = defined_address(link, file, owned);
    }
    place_file_slots(link, file);
    if (file->tally->size[SHARE_DYNAMIC_SYMBOLS])
        gather_dynamic_symbols(link, worker, file);
    if (link->tables->frame_index && file->frames)
        gather_frame_keys(link, worker, file);
}

void assign_symbol_addresses(Link *link)
{
    if (link->slots)
        place_slot_tables(link);
    parallel_for(link->worker, "symbol addresses", link->tables->files.count, assign_file_addresses, link);
    if (link->is_dynamic)
        order_dynamic_symbols(link);
}
