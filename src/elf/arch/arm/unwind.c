// .ARM.exidx, after the "Exception Handling ABI for the Arm Architecture".
//
// It is a sorted table of pairs: a function's start, and how to unwind everything up to the next start.
// So code with no entry of its own needs one that stops the unwinder, and an entry that repeats the one
// before can go.
#include "elf/arch/arm/arm.h"

#include "base/sort.h"
#include "elf/layout/layout.h"
#include "elf/select/scan.h"

#define ENTRY_SIZE 8
#define CANNOT_UNWIND 1U
#define IS_INLINE 0x80000000U
// Stands for a second word that points into .ARM.extab, and so equals no other.
#define UNIQUE 0U

typedef struct {
    Link *link;
    const OutputSection *index;
    SectionList entries, repeats;
    uint32_t found;
    uint32_t last_word;
} IndexBuilder;

static uint32_t unwind_word(const InputSection *entries, uint64_t offset)
{
    uint32_t word = load_le32(entries->data + offset + 4);
    return word == CANNOT_UNWIND || (word & IS_INLINE) ? word : UNIQUE;
}

static bool only_repeats(const InputSection *entries, uint32_t word)
{
    for (uint64_t offset = 0; offset < entries->size; offset += ENTRY_SIZE)
        if (word == UNIQUE || unwind_word(entries, offset) != word)
            return false;
    return true;
}

static InputSection *entries_of(const IndexBuilder *builder, const InputSection *code)
{
    if (!(code->traits & TRAIT_HAS_DEPENDENTS))
        return NULL;
    const InputFile *file = builder->link->files[code->file];
    for (uint32_t i = first_dependent(file, code);
         i < file->dependents.count && &file->sections[file->dependents.items[i].owner] == code; i++) {
        InputSection *section = &file->sections[file->dependents.items[i].dependent];
        if (section_is_live(section) && section->output == builder->index->index &&
            section->kind == SECTION_REGULAR && section->size % ENTRY_SIZE == 0)
            return section;
    }
    return NULL;
}

static void add_stop(IndexBuilder *builder, const InputSection *code, bool is_at_end)
{
    Link *link = builder->link;
    // An entry reaches 1 GiB. Code beyond half of that is left out, as it may yet move.
    if (builder->last_word == CANNOT_UNWIND ||
        !fits_signed(section_address(link, code) - builder->index->address, 30))
        return;
    InputSection *entry = new_made_section(link, SYNTHETIC_UNWIND_STOP, builder->index->members.items[0]);
    entry->size = ENTRY_SIZE;
    VEC_PUSH(link->arena, &builder->entries, entry);
    VEC_PUSH(link->arena, &arm_state(link)->unwind_stops, (UnwindStop){entry, code, is_at_end});
    builder->last_word = CANNOT_UNWIND;
}

static void add_code(IndexBuilder *builder, const InputSection *code)
{
    Link *link = builder->link;
    InputSection *entries = entries_of(builder, code);
    builder->found += entries != NULL;
    if (!entries || !entries->size) {
        if (code->size)
            add_stop(builder, code, false);
    } else if (!code->size || (builder->entries.count && !link->options->keep_repeated_exidx &&
                               only_repeats(entries, builder->last_word))) {
        VEC_PUSH(link->arena, &builder->repeats, entries);
        VEC_PUSH(link->arena, &builder->entries, entries); // it stays, empty, for its symbols' sake
    } else {
        VEC_PUSH(link->arena, &builder->entries, entries);
        builder->last_word = unwind_word(entries, entries->size - ENTRY_SIZE);
    }
}

static int compare_addresses(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64((*(OutputSection *const *)a)->address, (*(OutputSection *const *)b)->address);
}

bool arm_plan_unwind_index(Link *link)
{
    IndexBuilder builder = {link, .last_word = CANNOT_UNWIND};
    VEC(OutputSection *) code = {0};
    uint32_t index_count = 0;
    VEC_EACH (output, &link->outputs) {
        if ((*output)->type == SHT_ARM_EXIDX && (*output)->members.count && index_count++ == 0)
            builder.index = *output;
        if (is_loaded_code(*output) && (*output)->members.count)
            VEC_PUSH(link->arena, &code, *output);
    }
    // A script that makes several tables, or puts other things in one, gets what it asks for.
    if (index_count != 1 || !code.count)
        return false;
    sort_stable(link->arena, (void *)code.items, code.count, sizeof(OutputSection *), compare_addresses,
                NULL);
    VEC_EACH (output, &code)
        VEC_EACH (member, &(*output)->members)
            add_code(&builder, *member);
    add_stop(&builder, *VEC_LAST(&(*VEC_LAST(&code))->members), true);
    if (builder.found != builder.index->members.count) {
        arm_state(link)->unwind_stops.count = 0;
        return false;
    }

    uint32_t rule = builder.index->members.items[0]->rule;
    VEC_EACH (member, &builder.index->members)
        layout_open_rule(link, (*member)->rule)->count = 0;
    VEC_EACH (repeat, &builder.repeats)
        (*repeat)->size = (*repeat)->reloc_count = 0;
    VEC_EACH (entry, &builder.entries)
        (*entry)->rule = rule;
    *layout_open_rule(link, rule) = builder.entries;
    return true;
}

void arm_write_unwind_stops(Link *link)
{
    VEC_EACH (stop, &arm_state(link)->unwind_stops) {
        uint8_t *bytes = NEW_ARRAY(link->arena, uint8_t, ENTRY_SIZE);
        uint64_t start = section_address(link, stop->code) + (stop->is_at_end ? stop->code->size : 0);
        EMIT(link, bytes, bits_of(start - section_address(link, stop->entry), 30, 0), CANNOT_UNWIND);
        stop->entry->data = bytes;
    }
}
