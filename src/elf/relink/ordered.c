// Output sections whose members must stay in order and without gaps: lists of constructors, sections that
// __start_ and __stop_ bound, and any that is not known to be otherwise. They are laid out afresh.
#include "elf/relink/relink.h"

#include "base/sort.h"

void add_ordered_section(Relink *relink, Space *space, InputSection *section)
{
    space->is_reordered = true;
    VEC_PUSH(relink->arena, &space->entries, (OrderedEntry){.section = section});
}

static void describe_new_members(Relink *relink, const Space *space)
{
    VEC_EACH (entry, &space->entries) {
        const InputSection *followed = section_followed(relink->link, entry->section);
        if (followed && followed->offset == UNPLACED)
            give_up(relink, "%s is ordered by a section that comes after it", space->name);
        entry->member = record_member(relink->link, entry->section, &(FileRecord){.obstacle = NULL});
    }
}

static int compare_entries(const void *first, const void *second, const void *context)
{
    const OrderedMember *a = &((const OrderedEntry *)first)->member,
                        *b = &((const OrderedEntry *)second)->member;
    return a->priority != b->priority ? compare_u64(a->priority, b->priority)
                                      : compare_files((Relink *)context, a->file, b->file);
}

// The untouched members are in order already.
static void merge_untouched(Relink *relink, Space *space)
{
    sort_stable(relink->arena, space->entries.items, space->entries.count, sizeof(OrderedEntry),
                compare_entries, relink);
    OrderedEntryList merged = {0};
    uint32_t next = 0;
    BLOB_EACH(OrderedMember, member, &relink->state, space->stored.members)
    {
        OrderedEntry entry = {*member, NULL, member->offset};
        if (is_participant(relink, member->file))
            continue;
        while (next < space->entries.count &&
               compare_entries(&space->entries.items[next], &entry, relink) < 0)
            VEC_PUSH(relink->arena, &merged, space->entries.items[next++]);
        VEC_PUSH(relink->arena, &merged, entry);
    }
    while (next < space->entries.count)
        VEC_PUSH(relink->arena, &merged, space->entries.items[next++]);
    space->entries = merged;
}

void lay_out_ordered(Relink *relink, Space *space)
{
    describe_new_members(relink, space);
    merge_untouched(relink, space);
    uint64_t end = 0;
    VEC_EACH (entry, &space->entries) {
        OrderedMember *member = &entry->member;
        member->offset = align_up(end, (uint64_t)1 << (member->alignment_log2 & 31));
        if (member->offset > end)
            VEC_PUSH(relink->arena, &space->padding, (Hole){end, member->offset});
        end = member->offset + member->size;
        if (entry->section) {
            entry->section->offset = member->offset;
            VEC_PUSH(relink->arena, &relink->by_file[member->file]->ranges,
                     (Range){member->offset, member->size, space->index});
        } else if (member->offset != entry->old_offset && !member->is_movable) {
            entry->must_join = true;
        }
    }
    VEC_EACH (entry, &space->entries)
        if (entry->must_join)
            join(relink, entry->member.file);
    // A file that has just joined has no entries yet.
    if (relink->has_grown)
        return;
    // A full link would drop the section, or give its segment another size.
    bool is_loaded_note = space->stored.type == SHT_NOTE && (space->stored.flags & SHF_ALLOC);
    if ((!space->entries.count && is_c_identifier(space->name)) ||
        (is_loaded_note && end != space->stored.size))
        give_up(relink, "%s is emptied or resized", space->name);
    space_resize(relink, space, end);
}

void move_ordered(Relink *relink, const Space *space)
{
    const uint8_t *present = patch_view(&relink->output, space->stored.file_offset, space->stored.size);
    const char *before = NULL;
    VEC_EACH (entry, &space->entries) {
        const OrderedMember *member = &entry->member;
        if (entry->section || member->offset == entry->old_offset)
            continue;
        if (!present || !range_fits(entry->old_offset, member->size, space->stored.size)) {
            give_up(relink, STATE_IS_DAMAGED);
            return;
        }
        before = before ? before : arena_text(relink->arena, present, space->stored.size);
        patch_write(&relink->output, space->stored.file_offset + member->offset, before + entry->old_offset,
                    member->size);
        for (uint64_t i = 0; member->relocs && i < member->size / sizeof(uint64_t); i++) {
            uint64_t field = member->relocs + i * sizeof(ElfReloc);
            patch_store(&relink->output, field,
                        patch_load(&relink->output, field, 8) + member->offset - entry->old_offset, 8);
        }
    }
}

void store_ordered(Relink *relink, Space *space)
{
    OrderedMember *members = NEW_ARRAY(relink->arena, OrderedMember, space->entries.count);
    for (uint32_t i = 0; i < space->entries.count; i++) {
        const OrderedEntry *entry = &space->entries.items[i];
        members[i] = entry->section ? record_member(relink->link, entry->section,
                                                    &relink->by_file[entry->member.file]->record)
                                    : entry->member;
    }
    state_put_blob(&relink->state, &space->stored.members, members, space->entries.count * sizeof *members);
}
