#include "elf/relocatable/symbols.h"

#include "base/pool.h"
#include "elf/input/contents.h"
#include "elf/input/object.h"
#include "elf/layout/plan.h"
#include "elf/relocatable/groups.h"
#include "elf/relocatable/object.h"
#include "elf/resolve/resolve.h"
#include "elf/resolve/symbols.h"
#include "elf/select/scan.h"

// ---- Before the scan ----

// A script can only use a symbol that has a place.
static bool stays_common(const Link *link, SymbolId id)
{
    const Symbol *symbol = link_symbol(link, id);
    const ScriptSymbol *named = name_map_get(&link->layout->symbols_by_name, symbol->name, symbol->length);
    return !link->options->define_common && !link->script->force_common_allocation &&
           !(named && named->is_used);
}

// The start-up code runs these although nothing refers to them.
static bool is_run_by_name(const char *name)
{
    return same_text(name, ".init") || same_text(name, ".fini") || same_text(name, ".jcr") ||
           starts_with(name, ".ctors") || starts_with(name, ".dtors") || starts_with(name, ".init_array") ||
           starts_with(name, ".fini_array") || same_text(name, ".preinit_array");
}

static void open_file_symbols(void *context, Worker *worker, uint32_t position)
{
    (void)worker;
    const Link *link = context;
    const InputFile *file = link->objects.items[position];
    for (uint32_t i = 0; i < file->owned_count; i++) {
        SymbolId id = file->owned[i].id;
        // A hidden symbol stays global until the last link, which also reports what is missing.
        link->bindings[id].flags &= ~(uint32_t)(IS_MISSING | IS_NOTEWORTHY | IS_HIDDEN | IS_FORCED_LOCAL);
        InputSection *section = link->defining_sections[id];
        if (section && section->kind == SECTION_COMMON && stays_common(link, id)) {
            section->state = SECTION_DISCARDED;
            link->defining_sections[id] = NULL;
        }
    }
    for (uint32_t i = 0; link->options->gc_sections && i < file->section_count; i++)
        if (is_run_by_name(section_name(link, &file->sections[i])))
            file->sections[i].traits |= TRAIT_KEEP;
}

// A later link will define __start_NAME and __stop_NAME, and needs the sections that they bound.
static void note_bound(Link *link, const char *prefix, const char *section)
{
    SymbolId id = symbol_find(link, arena_format(link->arena, "%s%s", prefix, section));
    if (id && !(link->bindings[id].flags & IS_DEFINED)) {
        link_symbol(link, id)->facts |= FACT_BOUNDS_SECTION;
        link->bindings[id].flags |= IS_NOTEWORTHY;
    }
}

static bool has_roots(const Link *link)
{
    VEC_EACH (id, &link->resolver->kept)
        if (link->bindings[*id].flags & IS_DEFINED)
            return true;
    return link->options->gc_keep_exported;
}

bool object_leave_symbols_open(Link *link)
{
    parallel_for(link->worker, "open symbols", link->objects.count, open_file_symbols, link);
    if (!link->options->gc_sections)
        return true;
    if (keeps_groups(link))
        tie_group_members(link);
    VEC_EACH (name, &link->scanner->bounded_names) {
        note_bound(link, "__start_", *name);
        note_bound(link, "__stop_", *name);
    }
    return has_roots(link) ||
           diag_error(link->worker, 0,
                      "--gc-sections with -r needs a defined symbol to start from: name one with -e or -u");
}

// ---- After the scan ----

static void list_symbol(const Link *link, SymbolId id)
{
    atomic_set_bits(&link->bindings[id].flags, WAS_REACHED);
}

// The scan has marked those that loaded sections use.
static void list_file_symbols(void *context, Worker *worker, uint32_t position)
{
    const Link *link = context;
    const InputFile *file = link->objects.items[position];
    if (!link->options->gc_sections) {
        for (uint32_t i = 0; i < file->owned_count; i++)
            list_symbol(link, file->owned[i].id);
        return;
    }
    for (uint32_t i = 0; i < file->section_count; i++) {
        const InputSection *section = &file->sections[i];
        if (!section_is_live(section) || (section->flags & SHF_ALLOC))
            continue;
        const ElfReloc *relocs = section_relocs(link, worker, section, NULL, 0);
        for (uint32_t j = 0; j < section->reloc_count; j++) {
            uint32_t index = relocs[j].symbol;
            if (index >= file->first_global && index < file->symbol_count)
                list_symbol(link, file_global(file, index));
        }
    }
}

// The internal file takes the names that only options such as -u ask for.
static void adopt_requested_symbols(Link *link)
{
    InputFile *internal = link->internal;
    VEC(OwnedSymbol) owned = {internal->owned, internal->owned_count, internal->owned_count};
    VEC_EACH (id, &link->resolver->kept) {
        Symbol *symbol = link_symbol(link, *id);
        if (symbol->definition || !(symbol->facts & FACT_STRONG_REFERENCE))
            continue;
        symbol->definition = definition_claim(STRENGTH_NONE, internal->id, owned.count);
        VEC_PUSH(link->arena, &owned, (OwnedSymbol){0, *id, symbol->length});
    }
    internal->owned = owned.items;
    internal->owned_count = owned.count;
}

void choose_object_symbols(Link *link)
{
    adopt_requested_symbols(link);
    parallel_for(link->worker, "list symbols", link->objects.count, list_file_symbols, link);
}

// ---- Entries ----

OutputSymbol describe_object_symbol(const Link *link, const InputFile *file, const OwnedSymbol *owned)
{
    const ElfSymbol *input =
        file->kind == FILE_INTERNAL ? &(const ElfSymbol){0} : &file->symbols[owned->index];
    uint32_t facts = RELAXED(link_symbol(link, owned->id)->facts);
    OutputSymbol symbol = {*input};
    if (!(RELAXED(link->bindings[owned->id].flags) & IS_DEFINED)) {
        unsigned binding = facts & FACT_STRONG_REFERENCE ? STB_GLOBAL : STB_WEAK;
        symbol.entry = (ElfSymbol){.info = elf_symbol_info(binding, elf_symbol_type(input))};
    } else if (symbol_is_common(link, input) && !link->defining_sections[owned->id] && !file->just_symbols) {
        const InputSection *space = object_common_section(file, owned->index);
        symbol.entry.value = (uint64_t)1 << space->alignment_log2;
        symbol.entry.size = space->size;
        if (link->options->common_type && elf_symbol_type(input) != STT_TLS)
            symbol.entry.info = elf_symbol_info(
                STB_GLOBAL, link->options->common_type == CHOICE_YES ? STT_COMMON : STT_OBJECT);
    } else {
        symbol = describe_owned_symbol(link, file, owned);
    }
    unsigned visibility = elf_symbol_visibility(input) == STV_INTERNAL ? STV_INTERNAL
                          : facts & FACT_HIDDEN                        ? STV_HIDDEN
                          : facts & FACT_PROTECTED                     ? STV_PROTECTED
                                                                       : STV_DEFAULT;
    symbol.entry.other = (uint8_t)((input->other & ~3U) | visibility);
    return symbol;
}
