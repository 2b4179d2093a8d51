// Decides which program headers there are and which sections each covers: as PHDRS says, or else by
// GNU ld's rules, from the sections' addresses and flags.
#include "elf/layout/plan.h"

#include "base/sort.h"

enum { SEGMENT_OPENBSD_WXNEEDED = 0x65a3dbe7, SEGMENT_OPENBSD_NOBTCFI = 0x65a3dbe8 };

static PlannedSegment *add_segment(Link *link, uint32_t type)
{
    Layout *layout = link->layout;
    VEC_RESERVE(link->arena, &layout->segments, 1);
    // The list of sections from the round before has room to reuse.
    PlannedSegment *segment = &layout->segments.items[layout->segments.count++];
    *segment = (PlannedSegment){.header.type = type, .sections = segment->sections};
    segment->sections.count = 0;
    return segment;
}

static void add_section(Link *link, PlannedSegment *segment, PlannedSection *section)
{
    VEC_PUSH(link->arena, &segment->sections, section);
}

static bool is_zeros_in_image(const PlannedSection *section)
{
    return !has_contents(section) && image_size(section);
}

static int compare_load_addresses(const void *first, const void *second, const void *context)
{
    (void)context;
    const PlannedSection *a = *(PlannedSection *const *)first, *b = *(PlannedSection *const *)second;
    if (a->output.load_address != b->output.load_address)
        return compare_u64(a->output.load_address, b->output.load_address);
    if (a->output.address != b->output.address)
        return compare_u64(a->output.address, b->output.address);
    return compare_u64(image_size(a) != 0, image_size(b) != 0);
}

static void sort_by_load_address(Link *link)
{
    PlannedSectionList *list = &link->layout->by_load_address;
    bool is_sorted = true;
    list->count = 0;
    VEC_RESERVE(link->arena, list, link->layout->sections.count);
    VEC_EACH (section, &link->layout->sections) {
        if (!(*section)->is_kept || !is_allocated(*section) || is_hollow(*section))
            continue;
        is_sorted &= !list->count || compare_load_addresses(VEC_LAST(list), section, NULL) <= 0;
        list->items[list->count++] = *section;
    }
    if (!is_sorted)
        sort_stable(link->arena, list->items, list->count, sizeof *list->items, compare_load_addresses, NULL);
}

// ---- PHDRS ----

static bool find_segment(const Script *script, const char *name, uint32_t *index)
{
    for (*index = 0; *index < script->segments.count; ++*index)
        if (same_text(script->segments.items[*index].name.text, name))
            return true;
    return false;
}

void check_segment_names(Link *link)
{
    uint32_t index;
    VEC_EACH (section, &link->layout->sections)
        if ((*section)->segments)
            VEC_EACH (name, (*section)->segments)
                if (!same_text(name->text, "NONE") && !find_segment(link->script, name->text, &index))
                    script_error(link->worker, name->position,
                                 "section '%s' is assigned to segment '%s', which PHDRS does not declare",
                                 (*section)->output.name, name->text);
}

// A section that names no segments takes those of the one before; the first ones take those of the next.
static void inherit_segments(const Layout *layout)
{
    const ScriptNameList *inherited = NULL;
    VEC_EACH (section, &layout->sections)
        if (!inherited)
            inherited = (*section)->segments;
    VEC_EACH (section, &layout->sections) {
        if ((*section)->segments)
            inherited = (*section)->segments;
        (*section)->inherited_segments = inherited;
    }
}

static void plan_declared_segments(Link *link)
{
    Layout *layout = link->layout;
    VEC_EACH (description, &link->script->segments) {
        PlannedSegment *segment = add_segment(link, PT_NULL);
        segment->description = description;
        segment->has_file_header = description->has_file_header;
        segment->has_program_headers = description->has_program_headers;
    }
    inherit_segments(layout);
    VEC_EACH (entry, &layout->by_load_address) {
        PlannedSection *section = *entry;
        uint32_t index;
        if (!section->inherited_segments)
            continue;
        VEC_EACH (name, section->inherited_segments) {
            if (!find_segment(link->script, name->text, &index))
                continue;
            // The interpreter's path is a segment's whole contents.
            const Expression *type = link->script->segments.items[index].type;
            bool is_interpreter = type->kind == EXPR_NUMBER && type->number == PT_INTERP;
            if (!is_interpreter || (section->segments && !section->is_orphan))
                add_section(link, &layout->segments.items[index], section);
        }
    }
}

// ---- Segments that the linker chooses ----

static bool is_in_relro(const Layout *layout, const PlannedSection *section)
{
    return section->output.address >= layout->relro_start && section->output.address < layout->relro_end;
}

// `flags` has the flags of all the sections in the present segment.
static bool needs_new_load(const Link *link, const PlannedSection *last, uint64_t flags,
                           const PlannedSection *section)
{
    const Layout *layout = link->layout;
    const OutputSection *before = &last->output, *output = &section->output;
    bool is_paged = link->options->magic == MAGIC_PAGED;
    uint64_t page = layout->max_page_size, end = before->load_address + image_size(last);
    if (before->load_address - before->address != output->load_address - output->address ||
        output->load_address < end)
        return true;
    // A page has one set of permissions.
    if (is_paged && align_down(end - 1, page) == align_down(output->load_address, page))
        return false;
    // RELRO is protected in one call, so it can have no hole.
    bool leaves_whole_page = output->load_address - end >= page + (-end & (page - 1));
    if (leaves_whole_page && !(is_in_relro(layout, last) && is_in_relro(layout, section)))
        return true;
    if (is_zeros_in_image(last) && has_contents(section))
        return true;
    if (!is_paged)
        return false;
    if (layout->ordered && permissions_differ(last, section))
        return true;
    if (separates_code(link->options, link->target) && ((flags ^ output->flags) & SHF_EXECINSTR))
        return true;
    return output->flags & ~flags & SHF_WRITE;
}

static bool can_load_headers(const Link *link, bool are_needed)
{
    const Layout *layout = link->layout;
    if (!layout->by_load_address.count || (link->options->magic != MAGIC_PAGED && !link->is_dynamic))
        return false;
    const OutputSection *first = &layout->by_load_address.items[0]->output;
    uint64_t size = layout->headers_size, in_page = layout->max_page_size - 1;
    bool has_room_in_page = (first->load_address & in_page) >= (size & in_page);
    return (are_needed || layout->leaves_room_for_headers || has_room_in_page) &&
           first->load_address >= size && first->address >= size;
}

// Under -z separate-code the headers are not executable, so code that comes first cannot share their segment.
static bool plan_load_for_headers_alone(Link *link)
{
    const Layout *layout = link->layout;
    const OutputSection *first = &layout->by_load_address.items[0]->output;
    uint64_t page = layout->max_page_size, room = align_up(layout->headers_size, page);
    if (!separates_code(link->options, link->target) || link->options->magic != MAGIC_PAGED ||
        !(first->flags & SHF_EXECINSTR) ||
        align_down(min_u64(first->address, first->load_address), page) < room)
        return false;
    PlannedSegment *segment = add_segment(link, PT_LOAD);
    segment->has_file_header = segment->has_program_headers = true;
    segment->header.address = link->image_base = align_down(first->address, page) - room;
    segment->header.load_address = align_down(first->load_address, page) - room;
    return true;
}

static void plan_loads(Link *link, bool load_headers)
{
    Layout *layout = link->layout;
    if (load_headers && plan_load_for_headers_alone(link))
        load_headers = false;
    PlannedSegment *segment = NULL;
    const PlannedSection *last = NULL;
    uint64_t flags = 0;
    bool has_thread_storage = false;
    VEC_EACH (entry, &layout->by_load_address) {
        PlannedSection *section = *entry;
        // Zero-filled thread-local data is not in the image, but PT_TLS should start within a segment.
        bool is_needless = has_thread_storage || entry == VEC_LAST(&layout->by_load_address);
        has_thread_storage |= is_thread_local(section);
        if (is_thread_local(section) && !has_contents(section) && is_needless)
            continue;
        if (!last || needs_new_load(link, last, flags, section)) {
            segment = add_segment(link, PT_LOAD);
            segment->has_file_header = segment->has_program_headers = load_headers && !last;
            flags = 0;
        }
        add_section(link, segment, section);
        flags |= section->output.flags;
        last = section;
    }
}

// Covers the output section of that name or, if a script has put it elsewhere, the linker's own table.
static void plan_table(Link *link, uint32_t type, const char *name, SyntheticKind kind)
{
    const Layout *layout = link->layout;
    PlannedSection *section = find_planned_section(layout, name);
    const InputSection *part = link_synthetic(link, kind);
    if (section_is_live(part) && part->rule < layout->rules.count) {
        PlannedSection *owner = layout->rules.items[part->rule].owner;
        if (owner != section && is_allocated(owner)) {
            PlannedSegment *segment = add_segment(link, type);
            add_section(link, segment, owner);
            segment->part = part;
            return;
        }
    }
    if (section && section->is_kept && is_allocated(section) && section->output.size)
        add_section(link, add_segment(link, type), section);
}

// Notes of one alignment that follow each other can be read as one array.
static void plan_notes(Link *link)
{
    const OutputSection *last = NULL;
    VEC_EACH (section, &link->layout->by_load_address) {
        const OutputSection *output = &(*section)->output;
        if (output->type != SHT_NOTE)
            continue;
        if (!last || last->alignment != output->alignment ||
            align_up(last->load_address + last->size, last->alignment) != output->load_address)
            add_segment(link, PT_NOTE);
        add_section(link, VEC_LAST(&link->layout->segments), *section);
        last = output;
    }
}

static void plan_thread_storage(Link *link)
{
    PlannedSegment *segment = NULL;
    VEC_EACH (section, &link->layout->sections) {
        if (!(*section)->is_kept || !is_thread_local(*section))
            continue;
        if (!segment)
            segment = add_segment(link, PT_TLS);
        add_section(link, segment, *section);
    }
}

static void plan_target_index(Link *link)
{
    if (!link->target->index_segment_type)
        return;
    VEC_EACH (section, &link->layout->sections) {
        if ((*section)->is_kept && (*section)->output.type == link->target->indexed_section_type) {
            add_section(link, add_segment(link, link->target->index_segment_type), *section);
            return;
        }
    }
}

static void plan_own_segments(Link *link)
{
    Layout *layout = link->layout;
    const PlannedSection *interpreter = find_planned_section(layout, ".interp");
    bool has_interpreter =
        section_is_live(link_synthetic(link, SYNTHETIC_INTERP)) || (interpreter && interpreter->is_kept);
    bool load_headers = !layout->ordered && can_load_headers(link, has_interpreter);
    if (layout->program_headers)
        add_section(link, add_segment(link, PT_PHDR), layout->program_headers);
    if (has_interpreter && load_headers)
        add_segment(link, PT_PHDR)->has_program_headers = true;
    plan_table(link, PT_INTERP, ".interp", SYNTHETIC_INTERP);
    plan_loads(link, load_headers);
    plan_table(link, PT_DYNAMIC, ".dynamic", SYNTHETIC_DYNAMIC);
    plan_notes(link);
    plan_thread_storage(link);
    plan_table(link, PT_GNU_PROPERTY, ".note.gnu.property", SYNTHETIC_PROPERTY_NOTE);
    plan_table(link, PT_GNU_EH_FRAME, ".eh_frame_hdr", SYNTHETIC_EH_FRAME_HDR);
    plan_target_index(link);
    if (link->options->stack_segment)
        add_segment(link, PT_GNU_STACK);
    if (layout->relro_end > layout->relro_start)
        add_segment(link, PT_GNU_RELRO);
    if (link->options->wx_needed)
        add_segment(link, SEGMENT_OPENBSD_WXNEEDED);
    if (link->options->no_branch_tracking)
        add_segment(link, SEGMENT_OPENBSD_NOBTCFI);
}

void plan_segments(Link *link)
{
    Layout *layout = link->layout;
    if (link_is_relocatable(link))
        return;
    layout->segments.count = 0;
    sort_by_load_address(link);
    link->image_base = 0;
    if (layout->by_load_address.count) {
        uint64_t first = layout->by_load_address.items[0]->output.address;
        link->image_base = align_down(first - min_u64(first, layout->headers_size), layout->max_page_size);
    }
    if (layout->file_header)
        link->image_base = layout->file_header->output.address;
    if (link->script->has_phdrs)
        plan_declared_segments(link);
    else
        plan_own_segments(link);
    for (unsigned i = 0; i < link->options->spare_program_headers; i++)
        add_segment(link, PT_NULL);
}
