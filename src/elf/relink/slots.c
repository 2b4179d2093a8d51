// The GOT and the PLT in a patched output. A symbol keeps its slots for as long as anything reaches it.
// The small link's table lists those of all subjects, and the full link's code says what they hold.
#include "elf/relink/relink.h"

#include "elf/relink/symbol_facts.h"
#include "elf/reloc/policy.h"
#include "elf/select/scan.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/plt.h"
#include "elf/synthetic/tally.h"

#define WORD sizeof(uint64_t)

static const GotNeed got_needs[] = GOT_NEEDS;

void recall_needs(Relink *relink, Subject *subject)
{
    const StoredSymbol *symbol = symbol_of(relink, subject);
    subject->slots = *stored_slots(&relink->state, symbol->slots);
    uint32_t needs = subject->slots.needs, flags = subject->binding->flags;
    // The loader would still copy the one, and call the other's resolver.
    bool is_permanent = (needs & NEEDS_COPY) || (needs && (symbol->flags & IS_IFUNC));
    bool may_be_alias = (flags & IS_IMPORTED) && (symbol->flags & IS_DEFINED) && symbol->type == STT_OBJECT;
    if ((is_permanent && subject->changes_class) || may_be_alias)
        give_up(relink, "an IFUNC, or a library's variable, comes from elsewhere now");
    subject->retires_slots = needs && !is_permanent && (subject->changes_class || !(flags & WAS_REACHED));
    if (!subject->retires_slots)
        subject->binding->flags |= needs | (needs & NEEDS_COPY ? IS_COPIED | WAS_REACHED : 0);
}

// ---- Words and their relocations ----

static Space *plt_reloc_space(Relink *relink)
{
    return synthetic_space(relink, relink->link->is_dynamic ? SYNTHETIC_RELOC_PLT : SYNTHETIC_RELOC_IPLT);
}

static uint64_t word_number(const Relink *relink, uint64_t address)
{
    return (address - relink->state.header.got_start) / WORD;
}

static uint64_t reloc_of_word(Relink *relink, uint64_t address)
{
    return *(const uint64_t *)state_record(&relink->state, TABLE_GOT_RELOCS, word_number(relink, address));
}

static uint64_t add_word_reloc(Relink *relink, Space *relocs, uint64_t address)
{
    uint64_t offset = relocs->stored.file_offset + space_take(relink, relocs, sizeof(ElfReloc), 1).offset;
    state_put(&relink->state, TABLE_GOT_RELOCS, word_number(relink, address), &offset);
    return offset;
}

static bool lies_in(const Space *space, uint64_t file_offset)
{
    return file_offset - space->stored.file_offset < space->stored.capacity;
}

// The PLT's relocations can have no gaps.
static void drop_word_reloc(Relink *relink, uint64_t address)
{
    uint64_t offset = reloc_of_word(relink, address);
    if (!offset)
        return;
    if (lies_in(plt_reloc_space(relink), offset)) {
        give_up(relink, "an IFUNC is used in another way now");
        return;
    }
    Space *relocs = synthetic_space(relink, SYNTHETIC_RELOC_DYN);
    space_free(relink, relocs, offset - relocs->stored.file_offset, sizeof(ElfReloc));
    state_put(&relink->state, TABLE_GOT_RELOCS, word_number(relink, address), &(uint64_t){0});
}

static uint32_t take_words(Relink *relink, SyntheticKind kind, uint32_t count, RangeList *ranges)
{
    Range taken = space_take(relink, synthetic_space(relink, kind), count * WORD, WORD);
    if (ranges)
        VEC_PUSH(relink->arena, ranges, taken);
    return (uint32_t)((taken.offset - link_synthetic(relink->link, kind)->offset) / WORD);
}

// ---- Giving slots out, and taking them back ----

static void retire_slots(Relink *relink, StoredSlots *slots)
{
    const Link *link = relink->link;
    for (const GotNeed *need = got_needs; need < got_needs + COUNT_OF(got_needs); need++) {
        if (!(slots->needs & need->need))
            continue;
        Space *got = synthetic_space(relink, SYNTHETIC_GOT);
        uint64_t address = got_entry_address(link, *got_position(slots, need->in_stored));
        for (uint32_t i = 0; i < need->words; i++)
            drop_word_reloc(relink, address + i * WORD);
        space_free(relink, got, address - got->stored.address, need->words * WORD);
    }
    // With no symbol, the loader has nothing to look up.
    if (slots->plt_kind == PLT_LAZY)
        patch_store(&relink->output,
                    reloc_of_word(relink, link->slots->got_base + slots->got_plt * WORD) +
                        offsetof(ElfReloc, symbol),
                    0, 4);
    else
        slots->plt_kind = PLT_NONE;
    slots->needs = 0;
}

static void add_plt_entry(Relink *relink, StoredSlots *slots, bool is_ifunc)
{
    const Link *link = relink->link;
    const PltHooks *hooks = link->target->plt;
    uint64_t jump_size = link->slots->has_landing_pads ? hooks->jump_size_with_landing_pad : hooks->jump_size;
    slots->got_plt = take_words(relink, SYNTHETIC_GOT_PLT, 1, NULL);
    slots->plt_kind = is_ifunc ? PLT_IFUNC : PLT_LAZY;
    relink->has_new_plt_entries = true;
    if (is_ifunc) {
        slots->plt =
            (uint32_t)(space_take(relink, synthetic_space(relink, SYNTHETIC_PLT_GOT), jump_size, 1).offset /
                       jump_size);
        return;
    }
    uint64_t offset = space_take(relink, synthetic_space(relink, SYNTHETIC_PLT), hooks->entry_size, 1).offset;
    slots->plt = (uint32_t)((offset - hooks->header_size) / hooks->entry_size);
    if (link->slots->has_landing_pads)
        space_take(relink, synthetic_space(relink, SYNTHETIC_PLT_SEC), jump_size, 1);
    // Lazy binding finds an entry's relocation by the number of the entry, or of its slot. IFUNCs come last.
    Space *relocs = plt_reloc_space(relink);
    if (add_word_reloc(relink, relocs, link->slots->got_base + slots->got_plt * WORD) !=
            relocs->stored.file_offset + slots->plt * sizeof(ElfReloc) ||
        (hooks->lazy_slots_lead_to_header && !link->options->bind_now &&
         slots->got_plt != link->target->got.plt_header_words + slots->plt))
        give_up(relink, "a new import would have to precede an IFUNC");
}

// Brings `stored` up to the binding's needs, and lists it in the small link's table.
static void add_slots(Relink *relink, Binding *binding, StoredSlots *stored, RangeList *ranges)
{
    static const InputFile elsewhere = {.kind = FILE_SHARED};
    SlotTable *table = relink->link->slots;
    uint32_t flags = binding->flags, added = flags & NEEDS_SLOTS & ~stored->needs;
    Slots slots = {binding, &elsewhere, .id = table->symbols.count};
    for (const GotNeed *need = got_needs; need < got_needs + COUNT_OF(got_needs); need++) {
        if (added & need->need)
            *got_position(stored, need->in_stored) = take_words(relink, SYNTHETIC_GOT, need->words, ranges);
        *got_position(&slots, need->in_slots) = *got_position(stored, need->in_stored);
    }
    if ((added & NEEDS_PLT) && (stored->plt_kind == PLT_NONE || (flags & IS_IFUNC)))
        add_plt_entry(relink, stored, flags & IS_IFUNC);
    if ((added & NEEDS_CANONICAL_PLT) && stored->plt_kind == PLT_INDIRECT)
        give_up(relink, "a function's address is now taken in a way that its PLT entry does not allow");
    if ((added & NEEDS_TLS_OFFSET) && relink->link->options->kind == OUTPUT_SHARED &&
        !relink->state.header.uses_static_tls)
        give_up(relink, "the library now needs static thread-local storage");
    stored->needs |= added;
    if (flags & NEEDS_PLT) {
        slots.plt_kind = stored->plt_kind <= PLT_IFUNC ? stored->plt_kind : PLT_NONE;
        slots.plt = stored->plt;
        slots.got_plt = stored->got_plt;
    }
    binding->slots = table->symbols.count;
    VEC_PUSH(relink->arena, &table->symbols, slots);
}

static void assign_local_slots(Relink *relink, Participant *participant)
{
    const Link *link = relink->link;
    VEC_EACH (range, &participant->old_ranges)
        for (uint64_t done = 0;
             range->output == synthetic_output_index(link, SYNTHETIC_GOT) && done < range->size; done += WORD)
            drop_word_reloc(relink, link->outputs.items[range->output]->address + range->offset + done);
    const InputFile *file = participant->file;
    Binding *locals = file ? file->locals : NULL;
    for (uint32_t i = 0; locals && i < file->first_global; i++) {
        if (!locals[i].flags)
            continue;
        locals[i].flags |= local_symbol_flags(&file->symbols[i], symbol_section(link, file, i));
        add_slots(relink, &locals[i], &(StoredSlots){0}, &participant->ranges);
        VEC_PUSH(relink->arena, &relink->subject_of_slots, NULL);
    }
}

void assign_new_slots(Relink *relink)
{
    Link *link = relink->link;
    StateHeader *header = &relink->state.header;
    SlotTable *table = link->slots = NEW(link->arena, SlotTable);
    table->word_size = WORD;
    table->has_landing_pads = header->has_landing_pads;
    VEC_PUSH(link->arena, &table->symbols, (Slots){NEW(link->arena, Binding)});
    VEC_PUSH(relink->arena, &relink->subject_of_slots, NULL);
    place_slot_tables(link);
    VEC_EACH (subject, &relink->subjects)
        if ((*subject)->retires_slots)
            retire_slots(relink, &(*subject)->slots);
    VEC_EACH (participant, &relink->participants)
        assign_local_slots(relink, *participant);
    if (link->scanner->needs_tls_module && !header->tls_module)
        header->tls_module = take_words(relink, SYNTHETIC_GOT, 2, NULL) + 1;
    table->tls_module = header->tls_module - 1;
    VEC_EACH (place, &relink->subjects) {
        Subject *subject = *place;
        if (!(subject->binding->flags & NEEDS_SLOTS))
            continue;
        if (subject->binding->flags & NEEDS_PLT & ~subject->slots.needs)
            refuse_variant_call(relink, subject);
        add_slots(relink, subject->binding, &subject->slots, NULL);
        VEC_PUSH(relink->arena, &relink->subject_of_slots, subject);
    }
}

void place_other_slots(Relink *relink)
{
    const Link *link = relink->link;
    for (uint32_t i = 1; i < link->slots->symbols.count; i++) {
        const Subject *subject = relink->subject_of_slots.items[i];
        Slots *slots = &link->slots->symbols.items[i];
        if (!subject || subject->is_local)
            continue;
        slots->resolver = subject->address;
        if (slots->plt_kind != PLT_NONE)
            slots->plt_address = plt_entry_address(link, slots);
        if (subject->slots.needs & (NEEDS_CANONICAL_PLT | NEEDS_COPY))
            slots->binding->address =
                subject->slots.needs & NEEDS_COPY ? subject->slots.copy_address : slots->plt_address;
    }
}

// ---- Writing ----

static void write_word(void *context, const GotWord *word)
{
    Relink *relink = context;
    const Link *link = relink->link;
    const InputSection *section = link_synthetic(link, word->section);
    uint64_t address = section_address(link, section) + word->offset;
    patch_store(&relink->output, section_file_offset(link, section) + word->offset, word->value, WORD);
    if (!word->type) {
        drop_word_reloc(relink, address);
        return;
    }
    bool is_plts = word->group == GOT_RELOCS_LAZY || word->group == GOT_RELOCS_IFUNC;
    Space *relocs = is_plts ? plt_reloc_space(relink) : synthetic_space(relink, SYNTHETIC_RELOC_DYN);
    uint64_t offset = reloc_of_word(relink, address);
    if (!lies_in(relocs, offset)) {
        drop_word_reloc(relink, address);
        offset = add_word_reloc(relink, relocs, address);
    }
    ElfReloc reloc = {.offset = address,
                      .type = word->type,
                      .addend = word->group == GOT_RELOCS_LAZY ? 0 : (int64_t)word->value};
    if (word->symbol)
        reloc.symbol = dynamic_index(relink, relink->subject_of_slots.items[word->symbol]);
    if (word->symbol && !reloc.symbol)
        give_up(relink, STATE_IS_DAMAGED);
    patch_write(&relink->output, offset, &reloc, sizeof reloc);
}

void write_got_words(Relink *relink)
{
    visit_got_words(relink->link, write_word, relink);
}

static void write_plt_section(Relink *relink, SyntheticKind kind)
{
    if (!synthetic_is_live(relink->link, kind))
        return;
    const Space *space = synthetic_space(relink, kind);
    const SlotTable *table = relink->link->slots;
    uint64_t size = space_end(space), address = space->stored.address;
    VEC_EACH (slots, &table->symbols) {
        uint64_t entry = kind == SYNTHETIC_PLT && slots->plt_kind == PLT_LAZY
                             ? plt_lazy_address(relink->link, slots)
                             : slots->plt_address;
        bool is_here =
            slots->plt_kind != PLT_NONE && (plt_section_of(relink->link, slots) == kind ||
                                            (kind == SYNTHETIC_PLT && slots->plt_kind == PLT_LAZY));
        if (is_here && entry - address >= size) {
            give_up(relink, STATE_IS_DAMAGED);
            return;
        }
    }
    uint8_t *bytes = NEW_ARRAY(relink->arena, uint8_t, size + PATCH_PAGE);
    patch_read(&relink->output, space->stored.file_offset, bytes, size);
    write_plt(relink->link, relink->worker, kind, bytes);
    patch_write(&relink->output, space->stored.file_offset, bytes, size);
}

void write_plt_entries(Relink *relink)
{
    if (!relink->has_new_plt_entries)
        return;
    write_plt_section(relink, SYNTHETIC_PLT);
    write_plt_section(relink, SYNTHETIC_PLT_SEC);
    write_plt_section(relink, SYNTHETIC_PLT_GOT);
}
