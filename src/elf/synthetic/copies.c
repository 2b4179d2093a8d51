// Copy relocations: a library's variable moves into the executable, whose code has its address built in.
#include "base/name_map.h"
#include "elf/input/shared.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/slots.h"

#define LARGEST_COPY_ALIGNMENT (64 * KIB)
#define LARGEST_COPY (1 * GIB)

static const void *value_key(const ElfSymbol *symbol)
{
    return (const uint8_t *)symbol + offsetof(ElfSymbol, value);
}

static bool check_stand_in(Link *link, const InputFile *library, const OwnedSymbol *owned)
{
    const ElfSymbol *entry = &library->symbols[owned->index];
    bool may_differ = link->bindings[owned->id].flags & NEEDS_COPY
                          ? link->options->ignore_data_address_equality
                          : link->options->ignore_function_address_equality;
    bool is_copy = link->bindings[owned->id].flags & NEEDS_COPY;
    bool is_protected = elf_symbol_visibility(entry) == STV_PROTECTED && !may_differ;
    if (!is_protected && (!is_copy || entry->size <= LARGEST_COPY))
        return true;
    return diag_error(link->worker, DIAG_ORDER(library->id, owned->index),
                      "cannot create a %s for %ssymbol '%s' of %s%s; recompile with -fPIC",
                      is_copy ? "copy relocation" : "canonical PLT entry", is_protected ? "protected " : "",
                      symbol_display_name(link, link->arena, owned->id), library->path,
                      is_protected ? "" : ": it is larger than 1 GiB");
}

static void add_aliases(Link *link, InputFile *library, const NameMap *copied)
{
    VEC(OwnedSymbol) owned = {library->owned, library->owned_count, library->owned_count};
    for (uint32_t i = library->first_global; i < library->symbol_count; i++) {
        const ElfSymbol *entry = &library->symbols[i];
        const ElfSymbol *first = name_map_get(copied, value_key(entry), sizeof entry->value);
        SymbolId id = file_global(library, i);
        const Symbol *symbol = link_symbol(link, id);
        unsigned type = elf_symbol_type(entry);
        if (!first || first->section != entry->section || type == STT_TLS || type == STT_FUNC ||
            symbol->definition != definition_claim(STRENGTH_SHARED, library->id, i) ||
            (symbol->facts & (FACT_HIDDEN | FACT_PROTECTED)))
            continue;
        if (!(symbol->facts & FACT_IN_OBJECT))
            VEC_PUSH(link->arena, &owned, (OwnedSymbol){i, id, symbol->length});
        link->bindings[id].flags |= IS_IMPORTED | IS_PREEMPTIBLE | IS_COPIED | NEEDS_COPY | WAS_REACHED;
    }
    library->owned = owned.items;
    library->owned_count = owned.count;
}

bool plan_copies(Link *link)
{
    VEC_EACH (place, &link->libraries) {
        InputFile *library = *place;
        NameMap copied = {0};
        for (uint32_t i = 0; i < library->owned_count; i++) {
            const OwnedSymbol *owned = &library->owned[i];
            const ElfSymbol *entry = &library->symbols[owned->index];
            uint32_t flags = link->bindings[owned->id].flags;
            if ((flags & (NEEDS_COPY | NEEDS_CANONICAL_PLT)) && check_stand_in(link, library, owned) &&
                (flags & NEEDS_COPY))
                *name_map_at(link->arena, &copied, value_key(entry), sizeof entry->value) = (void *)entry;
        }
        if (copied.count)
            add_aliases(link, library, &copied);
    }
    return diag_checkpoint(link->worker);
}

// A library does not record a symbol's alignment. It is at most that of its section and of its address.
uint64_t copy_alignment(const InputFile *library, const ElfSymbol *entry)
{
    uint64_t section =
        entry->section < library->header_count ? library->headers[entry->section].alignment : 1;
    if (library->shared->is_headerless)
        section = LARGEST_COPY_ALIGNMENT;
    uint64_t bits = next_power_of_two(min_u64(section, LARGEST_COPY_ALIGNMENT)) | entry->value;
    return bits & -bits;
}

static void make_room_for_copy(Link *link, Slots *slots, const ElfSymbol *entry)
{
    if (!entry->size && elf_symbol_type(entry) == STT_NOTYPE)
        diag_warning(link->worker, DIAG_ORDER(slots->file->id, slots->index),
                     "symbol '%s' of %s has no type or size, so the program gets an empty copy of it\n"
                     ">>> hint: give it a .type and a .size, or compile the code that uses it with -fPIC",
                     symbol_display_name(link, link->arena, slots->id), slots->file->path);
    bool is_read_only = link->options->relro && shared_address_is_read_only(slots->file, entry->value);
    slots->copy_section = is_read_only ? SYNTHETIC_COPIES_RELRO : SYNTHETIC_COPIES;
    InputSection *section = link_synthetic(link, slots->copy_section);
    uint64_t alignment = copy_alignment(slots->file, entry);
    slots->is_first_alias = true;
    slots->copy_offset = align_up(section->size, alignment);
    section->alignment_log2 = (uint8_t)max_u64(section->alignment_log2, (uint64_t)__builtin_ctzll(alignment));
    synthetic_require(link, slots->copy_section,
                      slots->copy_offset + max_u64(min_u64(entry->size, LARGEST_COPY), 1), NULL);
}

static const ElfSymbol *entry_of(const Slots *slots)
{
    return &slots->file->symbols[slots->index];
}

// Names at one address share one copy, and the largest of them carries the relocation.
void assign_copies(Link *link, uint32_t first_slots)
{
    SlotTable *table = link->slots;
    VEC(Slots *) copies = {0};
    NameMap largest = {0};
    for (Slots *slots = table->symbols.items + first_slots; slots <= VEC_LAST(&table->symbols); slots++) {
        if (!(slots->binding->flags & NEEDS_COPY))
            continue;
        VEC_PUSH(link->arena, &copies, slots);
        void **known = name_map_at(link->arena, &largest, value_key(entry_of(slots)), sizeof(uint64_t));
        if (!*known || entry_of(*known)->size < entry_of(slots)->size)
            *known = slots;
    }
    VEC_EACH (copy, &copies)
        if (name_map_get(&largest, value_key(entry_of(*copy)), sizeof(uint64_t)) == *copy)
            make_room_for_copy(link, *copy, entry_of(*copy));
    VEC_EACH (copy, &copies) {
        const Slots *leader = name_map_get(&largest, value_key(entry_of(*copy)), sizeof(uint64_t));
        (*copy)->copy_section = leader->copy_section;
        (*copy)->copy_offset = leader->copy_offset;
    }
}
