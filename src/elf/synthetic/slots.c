#include "elf/synthetic/slots.h"

#include "elf/reloc/referent.h"
#include "elf/select/scan.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/plt.h"
#include "elf/synthetic/tally.h"

static uint32_t take(uint32_t *count, uint32_t how_many)
{
    *count += how_many;
    return *count - how_many;
}

static void add_slots(Link *link, Slots slots)
{
    SlotTable *table = link->slots;
    uint32_t flags = slots.binding->flags;
    if (flags & NEEDS_GOT)
        slots.got = take(&table->got_count, 1);
    if (flags & NEEDS_TLS_OFFSET)
        slots.tls_offset = take(&table->got_count, 1);
    if (flags & NEEDS_NEGATED_TLS_OFFSET)
        slots.negated_tls_offset = take(&table->got_count, 1);
    if (flags & NEEDS_TLS_PAIR)
        slots.tls_pair = take(&table->got_count, 2);
    if (flags & NEEDS_TLS_DESCRIPTOR)
        slots.tls_descriptor = take(&table->got_count, 2);
    table->uses_static_tls |= (flags & (NEEDS_TLS_OFFSET | NEEDS_NEGATED_TLS_OFFSET)) != 0;
    if (flags & NEEDS_PLT) {
        // The GOT entry of a canonical symbol leads back to the PLT, so the PLT cannot go through it.
        // A weak import has its entry only to be tested. Start-up code has one, and for most programs that
        // alone would cost a section.
        bool is_weak_import =
            (flags & IS_IMPORTED) && !(link_symbol(link, slots.id)->facts & FACT_STRONG_REFERENCE);
        bool can_share_entry = (flags & NEEDS_GOT) && !(flags & NEEDS_CANONICAL_PLT) && !is_weak_import;
        slots.plt_kind = can_share_entry ? PLT_INDIRECT : flags & IS_IFUNC ? PLT_IFUNC : PLT_LAZY;
        slots.plt = slots.plt_kind == PLT_LAZY ? take(&table->lazy_count, 1)
                                               : take(&table->jump_count, plt_jump_positions(link, &slots));
    }
    slots.binding->slots = table->symbols.count;
    VEC_PUSH(link->arena, &table->symbols, slots);
}

static void assign_file_slots(Link *link, const InputFile *file)
{
    uint32_t first = link->slots->symbols.count;
    Binding *locals = file->locals;
    for (uint32_t i = 0; locals && i < file->first_global; i++) {
        if (!locals[i].flags)
            continue;
        locals[i].flags |= local_symbol_flags(&file->symbols[i], symbol_section(link, file, i));
        add_slots(link, (Slots){&locals[i], file, i});
    }
    VEC_EACH (position, &file->tally->needy) {
        const OwnedSymbol *owned = &file->owned[*position];
        add_slots(link, (Slots){&link->bindings[owned->id], file, owned->index, owned->id});
    }
    if (file->kind == FILE_SHARED)
        assign_copies(link, first);
}

void assign_slots(Link *link)
{
    SlotTable *table = link->slots = NEW(link->arena, SlotTable);
    const GotShape *shape = &link->target->got;
    table->word_size = got_entry_size(link->target);
    table->got_count = shape->header_words;
    table->has_landing_pads = link->tables->x86_features & GNU_PROPERTY_X86_FEATURE_1_IBT;
    choose_plt(link);
    table->has_landing_pads |= link->target->plt->is_always_split;
    VEC_PUSH(link->arena, &table->symbols, (Slots){NEW(link->arena, Binding)});
    if (link->scanner->needs_tls_module)
        table->tls_module = take(&table->got_count, 2);
    VEC_EACH (file, &link->tables->files)
        assign_file_slots(link, *file);

    uint32_t slot_words = link->target->has_descriptors ? 3 : 1;
    // The loader finds a lazy slot's relocation by the slot's position, so those come first.
    table->got_plt_count = shape->plt_header_words + slot_words * table->lazy_count;
    bool has_ifuncs = false;
    VEC_EACH (slots, &table->symbols) {
        has_ifuncs |= (slots->binding->flags & IS_IFUNC) != 0;
        slots->got_plt = slots->plt_kind == PLT_IFUNC ? take(&table->got_plt_count, slot_words)
                                                      : shape->plt_header_words + slot_words * slots->plt;
    }

    bool names_got = link->bindings[symbol_find(link, got_symbol_name(link->target))].flags & WAS_REACHED;
    bool uses_origin = names_got || link->scanner->needs_got_base;
    if (table->got_count > shape->header_words || (uses_origin && shape->counts_from_got))
        synthetic_require(link, SYNTHETIC_GOT, (uint64_t)table->got_count * table->word_size, NULL);
    // An IFUNC brings DT_JMPREL, and with that the loader writes to the reserved slots.
    if (table->got_plt_count > shape->plt_header_words || (has_ifuncs && link->is_dynamic))
        synthetic_require(link, SYNTHETIC_GOT_PLT, (uint64_t)table->got_plt_count * table->word_size, NULL);
    else if (uses_origin && !shape->counts_from_got)
        synthetic_use(link, SYNTHETIC_GOT_PLT, (uint64_t)table->got_plt_count * table->word_size, NULL);
    size_plt(link);
}

void place_slot_tables(Link *link)
{
    SlotTable *table = link->slots;
    table->got_address = synthetic_address(link, SYNTHETIC_GOT);
    table->got_base = synthetic_is_live(link, SYNTHETIC_GOT_PLT) ? synthetic_address(link, SYNTHETIC_GOT_PLT)
                      : synthetic_is_live(link, SYNTHETIC_GOT)   ? table->got_address
                                                                 : link->image_base;
    table->got_pointer = table->got_address;
    if (link->target->got.bias)
        table->got_pointer = biased_got_address(
            link->target, link->outputs.items[synthetic_output_index(link, SYNTHETIC_GOT)]->address);
    table->thread_pointer = link->target->thread_pointer(link);
}

static void place_slots(const Link *link, Slots *slots)
{
    Binding *binding = slots->binding;
    uint32_t flags = RELAXED(binding->flags);
    slots->resolver = binding->address;
    if (slots->plt_kind != PLT_NONE)
        slots->plt_address = plt_entry_address(link, slots);
    if (flags & NEEDS_CANONICAL_PLT)
        binding->address = link->target->has_descriptors
                               ? link->slots->got_base + (uint64_t)slots->got_plt * link->slots->word_size
                               : slots->plt_address;
    else if (flags & NEEDS_COPY)
        binding->address = synthetic_address(link, slots->copy_section) + slots->copy_offset;
}

void place_file_slots(const Link *link, const InputFile *file)
{
    Binding *locals = RELAXED(file->locals);
    for (uint32_t i = 0; locals && i < file->first_global; i++) {
        if (!locals[i].slots)
            continue;
        const InputSection *section = symbol_section(link, file, i);
        if (RELAXED(locals[i].flags) & IS_DEFINED)
            locals[i].address =
                section ? address_in_section(link, section, file->symbols[i].value) : file->symbols[i].value;
        place_slots(link, &link->slots->symbols.items[locals[i].slots]);
    }
    VEC_EACH (position, &file->tally->needy)
        place_slots(link, &link->slots->symbols.items[link->bindings[file->owned[*position].id].slots]);
}
